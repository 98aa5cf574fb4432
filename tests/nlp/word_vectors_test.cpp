#include "gatework/nlp/word_vectors.hpp"

#include <random>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "io/tables.hpp"
#include "support/errors.hpp"

namespace gatework::test {
namespace {

bool any_word(std::string_view /*word*/) { return true; }

WordVectors parse_vectors(const std::string& contents) {
  ScratchFolder folder;
  return read_word_vectors(folder.write("vectors.txt", contents), any_word);
}

TEST_CASE("random vectors read back the same in every layout") {
  const Strings words = {"windows 7",           "the", ". . .", "42", "café",
                         "at name@example.org", "\"",  "語"};
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const auto pick = [&](const Strings& choices) { return choices[random() % choices.size()]; };
    const int width = 1 + random() % 6;
    const std::string gap = pick({" ", "\t", "  "});
    const std::string line_end = pick({"", " "}) + pick({"\n", "\r\n", "\n\n"});
    std::string text =
        pick({"", "\xEF\xBB\xBF"}) + pick({"", fmt::format("8 {}{}", width, line_end)});
    std::vector<float> values;
    for (const std::string& word : words) {
      text += word;
      for (int at = 0; at < width; ++at) {
        values.push_back(
            std::ldexp(static_cast<int>(random() % 2001) - 1000, -static_cast<int>(random() % 40)));
        text += fmt::format("{}{}", gap, values.back());
      }
      text += &word == &words.back() ? pick({"", line_end}) : line_end;
    }
    const WordVectors vectors = parse_vectors(text);
    CHECK(vectors.words.words() == words);
    CHECK(vectors.values == values);
  }
}

TEST_CASE("only wanted words are kept, each with its first vector") {
  ScratchFolder folder;
  const WordVectors vectors =
      read_word_vectors(folder.write("v", "a 1 2\nb 3 4\na 5 6\ncafe\u0301 7 1e-60\n"),
                        [](std::string_view word) { return word != "b"; });
  CHECK(vectors.words.words() == Strings{"a", "caf\u00E9"});
  CHECK(vectors.values == std::vector<float>{1, 2, 7, 0});
  CHECK(vectors.words_in_file == 4);
}

TEST_CASE("vectors that are cut off or are something else are refused, with the line") {
  check_refusal([] { parse_vectors("a 1 2 3\nb 1 2 3\nc 1"); },
                {"vectors.txt:3", "cut off", "1 of its 3"});
  check_refusal([] { parse_vectors("a 1\nb 1 2\nc 1 2\n"); }, {"vectors.txt:1", "cut off"});
  check_refusal([] { parse_vectors("a 1 2 3\nb 1 2 3c 1 2 3\n"); },
                {"vectors.txt:2", "more than 3"});
  check_refusal([] { parse_vectors("3 2\na 1 2\nb 1 2\n"); }, {"2 of the 3 words"});
  check_refusal([] { parse_vectors("a 1 2\nb 1 2\nc 1 -"); }, {"vectors.txt:3", "'-'"});
  check_refusal([] { parse_vectors("a 1 2\nb nan 2\n"); }, {"vectors.txt:2", "'nan'"});
  check_refusal([] { parse_vectors("text,label\nsome words,real\n"); }, {"not word vectors"});
  check_refusal([] { parse_vectors("\n"); }, {"no word vectors"});
  check_refusal([] { read_word_vectors("news.bin", any_word); }, {"binary", ".vec"});
}

TEST_CASE("the head of GloVe's own file is read" * doctest::skip(!has_real_data())) {
  const WordVectors vectors =
      read_word_vectors(real_data("glove/glove.6B.100d.first630.txt"), any_word);
  CHECK(vectors.words.size() == 630);
  CHECK(vectors.width == 100);
  CHECK(vectors.of(vectors.words.find("the")).front() == -0.038194F);
}

}  // namespace
}  // namespace gatework::test
