#include "gatework/nlp/exploration.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <random>
#include <utility>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "io/tables.hpp"

namespace gatework::test {
namespace {

Exploration explore_table(const std::string& table, const Strings& changes = {}) {
  ScratchFolder folder;
  return explore({folder.write("a.csv", table)}, {}, load_recipe("default", changes));
}

Strings shortcuts_of(const Audit& audit) {
  Strings features;
  for (const Finding& finding : audit.findings) {
    if (finding.is_shortcut) features.push_back(finding.feature());
  }
  std::ranges::sort(features);
  return features;
}

// Rows of random words, each with a label and another column. `plant` may change them.
using Plant = std::function<void(int label, std::string& text, std::string& other)>;

std::string random_table(unsigned seed, int rows, int classes, const Plant& plant) {
  std::mt19937 random(seed);
  std::string table = "text,other,label\n";
  for (int row = 0; row < rows; ++row) {
    const int label = random() % classes;
    std::string text;
    for (int count = 5 + random() % 30; count > 0; --count) {
      text += fmt::format("{}{} ", random() % 4 == 0 ? 'W' : 'w', random() % 40);
    }
    std::string other = std::to_string(random() % 20);
    plant(label, text, other);
    table += fmt::format("{},{},{}\n", text, other, label);
  }
  return table;
}

Strings shortcuts_with(const Plant& plant, int classes = 2, const Strings& changes = {}) {
  return shortcuts_of(explore_table(random_table(1, 600, classes, plant), changes).audit);
}

TEST_CASE("the audit names each kind of planted shortcut, and nothing else") {
  const Plant token = [](int label, auto& text, auto&) { text += label == 1 ? "Wire" : ""; };
  CHECK(shortcuts_with(token) == Strings{"token 'wire'"});
  CHECK(shortcuts_with(token, 5) == Strings{"token 'wire'"});
  CHECK(shortcuts_with(token, 2, {"text.strip=W.re"}).empty());
  CHECK(shortcuts_with(token, 2, {"text.drop_words=wire"}).empty());
  CHECK(shortcuts_with([](int label, auto&, auto& other) { other += std::string(label, 'x'); }) ==
        Strings{"column 'other'"});
  int serial = 0;
  for (const int filled : {0, 1}) {
    CHECK(shortcuts_with([&](int label, auto&, auto& other) {
            other = label == filled ? fmt::format("name{}", ++serial) : "";
          }) == Strings{"column 'other'"});
  }
  serial = 0;
  CHECK(shortcuts_with([&](int label, auto&, auto& other) {
          other = std::to_string(1000 * label + ++serial);
        }) == Strings{"column 'other'"});
  CHECK(shortcuts_with([](int label, auto& text, auto&) {
          std::ranges::replace(text, 'w', label == 0 ? 'w' : 'W');
        }) == Strings{"capitals in 'text'"});
  CHECK(shortcuts_with([](int label, auto& text, auto&) {
          text.insert(text.find(' '), 200 * label, ' ');
        }) == Strings{"length of 'text'"});
}

TEST_CASE("the audit names nothing when labels are random, however few or uneven the rows") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    const std::string table =
        random_table(seed, 3 + seed * seed / 8, 2 + seed % 4, [](int, auto&, auto&) {});
    CHECK(shortcuts_of(explore_table(table).audit).empty());
  }
}

TEST_CASE("duplicates, conflicts and what a limit cuts are counted") {
  const Exploration found = explore_table(
      "text,label\nSame text,a\nsame  TEXT,a\nsame text,b\nagain,b\nagain,b\none two three "
      "four,b\n,a\n",
      {"text.max_tokens=1"});
  CHECK(found.report.rows.blank_text == 1);
  CHECK(found.duplicates.rows == 3);
  CHECK(found.duplicates.conflicting_texts == 1);
  CHECK(found.duplicates.conflicting_rows == 3);
  CHECK(found.duplicates.examples.at(0).labels == Strings{"a", "b"});
  CHECK(found.base_rate() == 4 / 6.0);
  CHECK(found.lengths.total == 12);
  CHECK(found.lengths.cuts.at(0).rows == 4);
  CHECK(found.lengths.cuts.at(0).tokens == 6);
  CHECK(found.classes.at(1).histogram == std::vector<std::int64_t>{0, 2, 1, 0, 1});
}

TEST_CASE("texts that are equal once stripped are duplicates") {
  CHECK(
      explore_table("text,label\n[1] same,a\n[2] same,a\n", {R"(text.strip=\d)"}).duplicates.rows ==
      1);
}

TEST_CASE("a limit cuts each column that is read apart") {
  ScratchFolder folder;
  const Lengths lengths =
      explore({folder.write("a.csv", "title,text,label\nw1 w2,w3 w4,a\nw1,w2 w3 w4,a\n")}, {},
              load_recipe("average", Strings{"text.max_tokens=2"}))
          .lengths;
  CHECK(lengths.total == 8);
  CHECK(lengths.cuts.at(0).rows == 1);
}

TEST_CASE("frequent phrases have the counts that a plain tally gives") {
  std::mt19937 random(3);
  std::map<std::string, std::int64_t> tally;
  std::string table = "text,label\n";
  for (int row = 0; row < 40; ++row) {
    Strings run;
    for (int at = 0; at < 30; ++at) {
      run.push_back(fmt::format("w{}", random() % 6));
      table += run.back() + ' ';
      std::string phrase;
      for (std::size_t back = 1; back <= std::min<std::size_t>(run.size(), 3); ++back) {
        phrase.insert(0, run[run.size() - back] + (back == 1 ? "" : " "));
        ++tally[phrase];
      }
      if (random() % 8 != 0) continue;
      table += ". ";
      run.clear();
    }
    table += ",a\n";
  }
  const Exploration found = explore_table(table);
  for (std::ptrdiff_t spaces = 0; spaces < 3; ++spaces) {
    for (const Phrase& phrase : found.frequent[spaces])
      CHECK(std::exchange(tally[phrase.text], 0) == phrase.times);
    REQUIRE(found.frequent[spaces].size() >= 6);
    for (const auto& [text, times] : tally) {
      if (std::ranges::count(text, ' ') == spaces)
        CHECK(times <= found.frequent[spaces].back().times);
    }
  }
}

TEST_CASE("the most telling phrase is the one that a class has and the others lack") {
  const Exploration found = explore_table(random_table(2, 200, 2, [](int label, auto& text, auto&) {
    text += label == 1 ? ". w1 w2 w3" : ". w3 w2 w1";
  }));
  const TellingPhrase& first = found.classes.at(1).telling[2].at(0);
  CHECK(first.text == "w1 w2 w3");
  CHECK(first.share == 1);
  CHECK(first.share_of_others < 0.05);
}

TEST_CASE("the audit finds ISOT's known shortcuts" * doctest::skip(!has_real_data())) {
  const Strings found = shortcuts_of(
      explore({"real=" + real_data("isot/True.csv"), "fake=" + real_data("isot/Fake.csv")}, {},
              load_recipe("default"))
          .audit);
  for (const char* known : {"token 'reuters'", "column 'subject'", "capitals in 'title'"}) {
    CHECK_MESSAGE(std::ranges::count(found, known) == 1, known);
  }
}

TEST_CASE("a phrase does not run from a title into its body") {
  const Exploration found = explore_table(
      "title,text,label\nsenate votes,budget passes,a\nsenate votes,budget passes,b\n");
  Strings pairs;
  for (const Phrase& phrase : found.frequent[1]) pairs.push_back(phrase.text);
  CHECK(pairs == Strings{"senate votes", "budget passes"});
  CHECK(found.frequent[2].empty());
}

}  // namespace
}  // namespace gatework::test
