#include "gatework/nlp/tokenizer.hpp"

#include <algorithm>
#include <random>
#include <sstream>

#include <doctest/doctest.h>

#include "gatework/nlp/recipe.hpp"
#include "gatework/nlp/stop_words.hpp"
#include "io/tables.hpp"
#include "support/errors.hpp"

namespace gatework::test {
namespace {

Strings words(std::string_view text, const TextRules& rules = {}) {
  return Tokenizer(rules).tokenize(text);
}

Strings words_for(const std::string& recipe, std::string_view text) {
  return words(text, load_recipe(recipe).text);
}

TEST_CASE("each built-in recipe follows its published token rules") {
  const std::string text = "The U.S. Senator's 2nd e-mail: $5 «café» 🪁 internationalisation!";
  CHECK(words_for("bilstm", text) == Strings{"senator", "mail", "café"});
  CHECK(words_for("stacked-lstm", "A" + text.substr(8)) ==
        Strings{"senators", "2nd", "email", "5", "café", "internationalisation"});
  CHECK(words_for("average", "A" + text.substr(8)) ==
        Strings{"senators", "2nd", "email", "5", "café", "🪁", "internationalisation"});
  CHECK(words_for("default", text) ==
        Strings{"the", "u",    ".", "s", ".", "senator", "'",    "s", "2nd", "e",
                "-",   "mail", ":", "$", "5", "«",       "café", "»", "🪁",  "internationalisation",
                "!"});
}

TEST_CASE("a joiner neither ends a word nor loses the mark after it") {
  const std::string bangla = "র\u200D্যাব";
  for (std::size_t kind = 0; kind < token_kind_names.size(); ++kind) {
    CAPTURE(kind);
    const TextRules rules = {.tokens = static_cast<TokenKind>(kind)};
    CHECK(words(bangla + " می\u200Cروم \u200D", rules) == Strings{"র্যাব", "میروم"});
    CHECK(Tokenizer(rules).locate(bangla).at(0).size() == std::ssize(bangla));
  }
  CHECK(words(bangla, {.skip_joiners = false}) == Strings{"র", "যাব"});
}

TEST_CASE("a script without spaces has a token for each character, with its marks") {
  const TextRules rules = {.tokens = TokenKind::words_and_marks};
  CHECK(words("5G網絡です。ที่นี่ 한국어 हिन्दी", rules) ==
        Strings{"5g", "網", "絡", "で", "す", "。", "ที่", "นี่", "한국어", "हिन्दी"});
  CHECK(words(std::string("soft\u00ADware a\0b \u2764\uFE0F", 21), rules) ==
        Strings{"software", "a", "b", "\u2764"});
  CHECK(words(std::string(5000, '!'), rules).size() == 5000);
}

TEST_CASE("stripping leaves a space for each match, and dropping ignores case") {
  CHECK(words("OSLO (Reuters) - up(AP)on", {.strip = {R"(^\p{Lu}+ )", R"(\(\w+\))"}}) ==
        Strings{"up", "on"});
  CHECK(words("axxé b", {.strip = {"x*", R"(\b)"}}) == Strings{"a", "é", "b"});
  CHECK(words("aéb", {.strip = {R"(a\C)"}}) == Strings{"b"});
  CHECK(words("U.S. Getty. GETTY!", {.tokens = TokenKind::words_and_marks,
                                     .lowercase = false,
                                     .stop_words = {"u.s."},
                                     .drop_words = {"getty", "!"}}) == Strings{".", ".", "."});
  CHECK(words("οδος οδο", {.drop_words = {"ΟΔΟΣ"}}) == Strings{"οδο"});
  check_refusal([] { words("", {.drop_words = {"new york"}}); },
                {"'new york'", "TextRules::strip"});
  check_refusal([] { words("", {.strip = {"(Reuters"}}); }, {"'(Reuters'", "missing )"});
}

TEST_CASE("a token is a run of letters in any script") {
  CHECK(words("It's 4U—ÉCOLE_Мир\u00A0語🪁x") ==
        Strings{"it", "s", "u", "école", "мир", "語", "x"});
  CHECK(words("École @[`{ Az", {.lowercase = false}) == Strings{"École", "Az"});
  CHECK(words("").empty());
}

TEST_CASE("combining marks stay in their word, and start none") {
  CHECK(words("हिन्दी cafe\u0301 \u2764\uFE0Fup") == Strings{"हिन्दी", "caf\u00E9", "up"});
}

TEST_CASE("lower case may need more bytes than the text") {
  std::string upper;
  std::string lower;
  for (int count = 0; count < 500; ++count) {
    upper += "\u023A";
    lower += "\u2C65";
  }
  CHECK(words(upper) == Strings{lower});
}

TEST_CASE("lengths are counted in characters") {
  CHECK(words("abc éée abcd ééééé abcdef", {.min_length = 4, .max_length = 5}) ==
        Strings{"abcd", "ééééé"});
}

TEST_CASE("words of any length are found at any position") {
  std::mt19937 random(1);
  for (int size = 0; size < 300; ++size) {
    std::string text;
    while (std::ssize(text) < size) text += random() % 6 == 0 ? ' ' : 'a';
    Strings expected;
    std::istringstream stream(text);
    for (std::string word; stream >> word;) expected.push_back(word);
    CHECK(words(text) == expected);
  }
}

TEST_CASE("a long text loses and splits no words") {
  std::string text;
  for (int count = 0; count < 20'000; ++count) text += "kités ";
  CHECK(words(text) == Strings(20'000, "kités"));
}

TEST_CASE("stop words are tokenized like the text") {
  CHECK(words("The kite doesn't fly", {.stop_words = {"THE", "doesn’t"}}) ==
        Strings{"kite", "fly"});
}

TEST_CASE("the token limit counts the tokens that are kept") {
  CHECK(words("a the b c d", {.stop_words = {"the"}, .max_tokens = 3}) == Strings{"a", "b", "c"});
}

TEST_CASE("impossible rules and invalid text are refused") {
  check_refusal([] { words("", {.min_length = 5, .max_length = 4}); }, {"min_length"});
  check_refusal([] { words("", {.max_tokens = 0}); }, {"max_tokens"});
  check_refusal([] { words("caf\xE9"); }, {"UTF-8", "\\xe9"});
}

TEST_CASE("a vocabulary keeps its ids as it grows") {
  Vocabulary vocabulary;
  for (int id = 0; id < 5000; ++id) CHECK(vocabulary.add(std::to_string(id)) == id);
  const Vocabulary copy(vocabulary.words());
  for (int id = 0; id < 5000; ++id) {
    CHECK(vocabulary.add(std::to_string(id)) == id);
    CHECK(copy.find(std::to_string(id)) == id);
  }
  CHECK(copy.word(42) == "42");
  CHECK(copy.find("5000") == Vocabulary::unknown);
  check_refusal([] { const Vocabulary twice(Strings{"a", "b", "a"}); }, {"'a' twice"});
}

TEST_CASE("stop-word lists leave out comments and blank lines") {
  ScratchFolder folder;
  CHECK(read_stop_words(folder.write("stop.txt", "# mine\r\n der \r\n\r\ndie")) ==
        Strings{"der", "die"});
  CHECK(english_stop_words() == read_stop_words(source_file("data/stop-words.txt")));
  CHECK(std::ranges::count(english_stop_words(), "the") == 1);
}

}  // namespace
}  // namespace gatework::test
