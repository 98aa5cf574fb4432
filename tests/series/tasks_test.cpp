// The forecaster, the sequence classifier and the language model through the library, which is how
// they meet the sanitizers and a GPU. tests/python checks their results in detail.
#include <cmath>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "gatework/core/random.hpp"
#include "gatework/nlp/language_model.hpp"
#include "gatework/series/forecaster.hpp"
#include "gatework/series/sequence_classifier.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace gatework::test {
namespace {

using Changes = std::vector<std::string>;

// Three shops with a season of 6 steps, with gaps and missing values at random.
std::string shops(Random& random, Index steps) {
  std::string csv = "shop,step,y,kind\n";
  for (Index step = 0; step < steps; ++step) {
    for (int shop = 1; shop <= 3; ++shop) {
      if (random.below(20) == 0) continue;
      const std::string y = random.below(20) == 0 ? "NA" : std::to_string(shop * (10 + step % 6));
      csv += fmt::format("{},{},{},{}\n", shop, step, y, "abc"[random.below(3)]);
    }
  }
  return csv;
}

TEST_CASE("a forecaster of any shape gives ordered intervals, and the same after loading") {
  ScratchFolder folder;
  const auto backend = make_backend({.device = device_under_test()});
  for (std::uint32_t seed = 0; seed < 8; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Index horizon = 1 + random.below(9);
    const std::string path = folder.write("shops.csv", shops(random, 50 + random.below(30)));
    const Changes changes = {"forecast.target=y",
                             "forecast.group=shop",
                             "forecast.features=kind",
                             fmt::format("forecast.horizon={}", horizon),
                             fmt::format("forecast.window={}", random.below(20)),
                             fmt::format("forecast.patch={}", random.below(8)),
                             "forecast.epoch_windows=1",
                             "epochs=1",
                             "lstm1.hidden=4",
                             "dense1.units=4"};
    const ForecastData data =
        read_forecast_data({.train = {path}}, ForecastRecipe::load("forecast", changes));
    Forecaster model(data, *backend);
    model.train_and_save(data, folder.path("model"));
    Forecaster loaded = Forecaster::load(folder.path("model"), *backend);
    const Outlook own = model.predict(data.set);
    const Outlook again = loaded.predict(loaded.read({path}));
    REQUIRE_EQ(std::ssize(own.steps), 3 * horizon);
    for (std::size_t at = 0; at < own.steps.size(); ++at) {
      const auto [value, low, high] = own.steps[at].estimates.at(0);
      CHECK((low <= value && value <= high));
      CHECK_EQ(again.steps.at(at).estimates.at(0).high, high);
    }
    CHECK(std::isfinite(model.evaluate(data.set).overall.model.mse()));
  }
}

TEST_CASE("a sequence classifier learns, and is the same after loading") {
  ScratchFolder folder;
  std::string csv = "id,x,label\n";
  for (int row = 0; row < 160; ++row)
    csv += fmt::format("{},{},{}\n", row / 4, row / 4 % 2 + row % 37 / 100.0, row / 4 % 2);
  const std::string path = folder.write("rows.csv", csv);
  const Changes changes = {"sequences.group=id", "epochs=20", "lstm1.hidden=4",
                           "learning_rate=0.03"};
  const SequenceData data =
      read_sequence_data({.train = {path}}, SequenceRecipe::load("sequences", changes));
  const auto backend = make_backend({.device = device_under_test()});
  SequenceClassifier model(data, *backend);
  model.train_and_save(data, folder.path("model"));
  SequenceClassifier loaded = SequenceClassifier::load(folder.path("model"), *backend);
  CHECK_EQ(loaded.evaluate(loaded.read({path}, {}, ReadPurpose::eval).set).confusion().accuracy(),
           1);
  CHECK_EQ(loaded.predict(data.test)[0].probabilities, model.predict(data.test)[0].probabilities);
  check_refusal([&] { Forecaster::load(folder.path("model"), *backend); },
                {"is a sequence classifier", "a forecaster is needed"});
}

TEST_CASE("a language model learns a cycle, and keeps an accent apart from the letter before it") {
  ScratchFolder folder;
  std::string text;
  for (int turn = 0; turn < 200; ++turn)
    text += "eeeq\u0301\u0301";  // its alphabet has e, then the accent
  const Changes changes = {"lstm1.hidden=16", "embedding1.width=4", "truncation=8", "epochs=4",
                           "learning_rate=0.03"};
  const LanguageData data = read_language_data({.train = {folder.write("a.txt", text)}},
                                               LanguageRecipe::load("char-lm", changes));
  const auto backend = make_backend({.device = device_under_test()});
  LanguageModel(data, *backend).train_and_save(data, folder.path("model"));
  LanguageModel model = LanguageModel::load(folder.path("model"), *backend);
  std::string written;
  model.generate(model.alphabet().encode(code_points_of("eeeq")), {.length = 6, .temperature = 0},
                 [&written](std::string_view character) { written += character; });
  CHECK_EQ(written, "\u0301\u0301eeeq");
  CHECK_EQ(model.inspect(code_points_of("eeq")).layers.at(0).positions(), 3);
}

}  // namespace
}  // namespace gatework::test
