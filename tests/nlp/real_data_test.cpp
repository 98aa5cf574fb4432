// Published data sets must give the row counts that are published with them.
#include <filesystem>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "gatework/nlp/examples.hpp"
#include "io/tables.hpp"
#include "support/errors.hpp"

namespace gatework::test {
namespace {

std::int64_t count_rows(const Strings& sources, const ReadOptions& options = {}) {
  ExampleReader reader(sources, options, ReadPurpose::eval);
  std::int64_t rows = 0;
  while (reader.next() != nullptr) ++rows;
  CHECK(reader.report().rows.read == rows);
  CHECK(reader.report().warnings.empty());
  return rows;
}

TEST_CASE("the bundled sample reads cleanly") {
  CHECK(count_rows({source_file("data/sample.csv")}) == 300);
}

TEST_CASE("well-known layouts need no flags" * doctest::skip(!has_real_data())) {
  CHECK(count_rows({"real=" + real_data("isot/True.csv"), "fake=" + real_data("isot/Fake.csv")}) ==
        3'353 + 3'971);
  CHECK(count_rows({real_data("isot-articles/train.csv.gz")}) == 4'115);
  CHECK(count_rows({real_data("isot-titles/train.csv")}) == 30'947);
  CHECK(count_rows({real_data("constraint/train.csv")}) == 6'420);
  CHECK(count_rows({real_data("spanish/train.csv")}) == 676);
  CHECK(count_rows({real_data("layouts/kaggle.csv")}) == 100);
  CHECK(count_rows({real_data("layouts/mcintire.csv")}) == 256);
  CHECK(count_rows({real_data("layouts/welfake.csv")}) == 200);
}

TEST_CASE("LIAR loses no rows to its quotes" * doctest::skip(!has_real_data())) {
  const Strings train = {real_data("liar/train.tsv")};
  ReadOptions options{
      .text = {"3"}, .label = "2", .skip_bad_rows = true, .table = {.header = false}};
  check_refusal([&] { count_rows(train, options); }, {"TableOptions::quoting"});
  options.table.quoting = false;
  CHECK(count_rows(train, options) == 10'269);
}

TEST_CASE("FA-KES needs its encoding named" * doctest::skip(!has_real_data())) {
  const Strings file = {real_data("layouts/fa-kes.csv")};
  ReadOptions options{.text = {"article_content"}};
  check_refusal([&] { count_rows(file, options); }, {"TableOptions::encoding"});
  options.table.encoding = "latin1";
  CHECK(count_rows(file, options) == 804);
}

TEST_CASE("csv-spectrum reads as its JSON says" * doctest::skip(!has_real_data())) {
  for (const auto& entry : std::filesystem::directory_iterator(real_data("csv-spectrum/csvs"))) {
    const std::string name = entry.path().stem();
    CAPTURE(name);
    const WholeTable table = read_table(entry.path());
    const std::string json = read_file(real_data("csv-spectrum/json/" + name + ".json"));
    Rows expected;
    for (const auto& object : nlohmann::json::parse(json)) {
      Strings& row = expected.emplace_back();
      for (const std::string& column : table.columns) {
        std::erase(row.emplace_back(object.at(column).get<std::string>()), '\r');
      }
      CHECK(row.size() == object.size());
    }
    CHECK(table.rows == expected);
  }
}

}  // namespace
}  // namespace gatework::test
