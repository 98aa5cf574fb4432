#include "gatework/nlp/explanation.hpp"

#include <doctest/doctest.h>

#include "gatework/kernels/devices.hpp"
#include "gatework/nlp/comparison.hpp"
#include "gatework/nlp/inspection.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/numbers.hpp"

namespace gatework::test {
namespace {

using Strings = std::vector<std::string>;

Strings places_of(const TextRules& rules, std::string_view text) {
  Strings found;
  for (const Range bytes : Tokenizer(rules).locate(text))
    found.emplace_back(text.substr(bytes.begin, bytes.size()));
  return found;
}

TEST_CASE("tokens are traced back through trimming, composing, stripping and deleting") {
  const TextRules rules = {
      .tokens = TokenKind::alphanumeric, .stop_words = {"the"}, .strip = {"^[A-Z]+ - ", "é!"}};
  CHECK((places_of(rules, "  PARIS - The Cafe\u0301 isn't (cafe\u0301!x) İ 雨\u0301天") ==
         Strings{"Cafe\u0301", "isn't", "caf", "x", "İ", "雨\u0301", "天"}));
}

TEST_CASE("every token has a place, in order, whatever the text") {
  const Strings bits = {
      "a",      "B",      "e\u0301", "\u0301",       "é",      " ",      "'",
      "-",      "7",      "雨",      "\u1100\u1161", "\u11a8", "\u200b", "\n",
      "\u212b", "\u0958", "❤",       "\ufe0f",       "_",      "=",      "\u0338"};
  Random random(4);
  for (int trial = 0; trial < 600; ++trial) {
    std::string text;
    for (int at = random.below(14); at > 0; --at) text += bits[random.below(bits.size())];
    const TextRules rules = {.tokens = static_cast<TokenKind>(trial % token_kind_names.size()),
                             .strip = {"B7?"}};
    Tokenizer tokenizer(rules);
    const std::vector<Range> places = tokenizer.locate(text);
    INFO(text, " as ", trial % token_kind_names.size());
    const CleanTexts clean({text});
    CHECK_EQ(places.size(), tokenizer.tokenize(clean.example().texts[0]).size());
    CHECK(std::ranges::is_sorted(places, {}, &Range::begin));
  }
}

Classifier best_of(const char* recipe, const Strings& sources, Backend& backend,
                   const Strings& changes = {}) {
  const auto quietly = [](const Recipe& /*recipe*/) { return TrainingObserver{}; };
  return compare({.train = sources}, plan_contest({recipe}, changes), backend, quietly)
      .best.value();
}

double log_odds(const Prediction& prediction, const Explanation& of) {
  return std::log(double{prediction.probabilities[of.prediction.label]} /
                  prediction.probabilities[of.rival]);
}

TEST_CASE("each kind of model's weights add up to its log-odds, and point at the text") {
  const auto backend = make_backend();
  const Texts texts = {" Secret  miracle cure",
                       "The council approved the budget; doctors hide it, zzyzx."};
  for (const char* recipe : {"default", "bilstm", "average", "tfidf-pa", "tfidf-svm", "blend"}) {
    INFO(std::string(recipe));
    Classifier classifier =
        best_of(recipe, {source_file("data/sample.csv")}, *backend, {"training.epochs=3"});
    const Explanation found = explain(classifier, texts);
    double sum = 0;
    Strings words;
    for (const auto& [span, weight] : found.words) {
      sum += weight;
      words.emplace_back(texts[span.column].substr(span.bytes.begin, span.bytes.size()));
    }
    const double change = log_odds(classifier.predict(texts), found) - found.baseline;
    CHECK_LT(std::abs(sum - change), 0.01 * std::abs(change) + 1e-4);
    CHECK_EQ(std::ranges::count(words, "Secret"), 1);
    CHECK_EQ(std::ranges::count(words, "budget"), 1);
    CHECK_GT(found.unknown_share, 0);
    CHECK(explain(classifier, Texts{"..."}).words.empty());
  }
}

TEST_CASE("an inspection has the words that the LSTM read, and ends at the verdict") {
  const auto backend = make_backend();
  Classifier classifier =
      best_of("bilstm", {source_file("data/sample.csv")}, *backend, {"lstm1.hidden=5"});
  const Inspection found = inspect(classifier, Texts{"The SECRET zzyzx", "council, a Miracle"});
  CHECK((found.tokens == Strings{"SECRET", "council", "Miracle"}));
  CHECK_EQ(found.layers.at(1).values[LstmRecord::h].size(), 15);
  const Index label = found.prediction.label;
  CHECK_LT(std::abs(found.course.at(0).second -
                    classifier.predict(Texts{"secret"}).probabilities[label]),
           1e-6);
  CHECK_LT(std::abs(found.course.at(2).second - found.prediction.probabilities[label]), 1e-6);
  check_refusal([&] { inspect(classifier, Texts{"zzyzx"}); }, {"no word"});

  ScratchFolder folder;
  const Survey over =
      survey(classifier, {folder.write("a.txt", "The SECRET zzyzx council, a Miracle\n")}, {});
  const Excitement& top = over.layers.at(1).excitements.at(2).at(0);
  float largest = 0;
  for (Index step = 0; step < 3; ++step) {
    largest = std::max(largest, std::abs(found.layers[1].values[LstmRecord::h][5 * step + 2]));
  }
  CHECK_LT(std::abs(std::abs(top.h) - largest), 1e-6);
  CHECK_EQ(top.before + top.token + top.after, "The SECRET zzyzx council, a Miracle");
}

std::string without(std::string text, std::span<const Influence> words) {
  for (const Influence& word : words)
    text.replace(word.span.bytes.begin, word.span.bytes.size(), word.span.bytes.size(), ' ');
  return text;
}

TEST_CASE(
    "on ISOT, deleting the top words matters far more than deleting others, and one is Reuters" *
    doctest::skip(!has_real_data())) {
  const auto backend = make_backend();
  Classifier classifier = best_of("bilstm", {real_data("isot-articles/train.csv.gz")}, *backend,
                                  {"text.max_tokens=40", "lstm1.hidden=16", "embedding1.width=16",
                                   "training.learning_rate=0.005"});
  ExampleReader reader({real_data("isot-articles/test.csv.gz")}, {}, ReadPurpose::predict);
  Random random(1);
  double by_top = 0;
  double by_chance = 0;
  int from_reuters = 0;
  int exposed = 0;
  for (int row = 0; row < 60; ++row) {
    const std::string text(reader.next()->texts[0]);
    const Explanation found = explain(classifier, Texts{text});
    const std::vector<Influence> top = found.strongest(3, true);
    std::vector<Influence> others(3);
    for (Influence& word : others) word = found.words.at(random.below(found.words.size()));
    const auto drop = [&](std::span<const Influence> words) {
      return log_odds(found.prediction, found) -
             log_odds(classifier.predict(Texts{without(text, words)}), found);
    };
    by_top += drop(top);
    by_chance += std::abs(drop(others));
    if (text.find("(Reuters)") > 200) continue;
    ++from_reuters;
    exposed += without(text, top).find("(Reuters)") > 200 ? 1 : 0;
  }
  MESSAGE("top ", by_top / 60, ", chance ", by_chance / 60, "; Reuters in ", exposed, " of ",
          from_reuters);
  CHECK_GT(by_top, 4 * by_chance);
  CHECK_GT(exposed, 0.8 * from_reuters);
}

}  // namespace
}  // namespace gatework::test
