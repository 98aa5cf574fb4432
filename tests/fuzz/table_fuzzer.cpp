// Any bytes as a data file, on through the tokenizer and the audit. Their count picks the flags.
#include "fuzz/input_file.hpp"
#include "gatework/nlp/exploration.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gatework;
  ReadOptions options = {.skip_bad_rows = size % 2 == 0,
                         .table = {.quoting = size % 7 != 0,
                                   .encoding = size % 11 == 0 ? "utf-16" : "",
                                   .escape = size % 13 == 0}};
  if (size % 5 == 0) options = {.text = {"1"}, .label = "2", .table = {.header = false}};
  Recipe recipe;
  recipe.text.tokens = static_cast<TokenKind>(size / 3 % token_kind_names.size());
  return test::try_reading({data, size}, [&](const std::string& path) {
    const Exploration found = explore({path}, options, recipe);
    std::int64_t rows = 0;
    for (const ClassSummary& summary : found.classes) rows += summary.rows;
    if (rows != found.report.rows.used()) std::abort();
  });
}
