// Tries settings of a recipe that has an encoder, on texts that are read only once, and
// encoded again only when the encoder's own settings change:
//
//   head_search RECIPE TRAIN TEST "KEY=VALUE ..."...
//
// Each set of changes gives the model that `gatework train --test TEST` would with them.
#include <iterator>
#include <sstream>

#include <fmt/core.h>

#include "gatework/kernels/devices.hpp"
#include "gatework/nlp/classifier.hpp"

int main(int count, char** arguments) {
  using namespace gatework;
  if (count < 5) {
    fmt::print(stderr, "usage: head_search RECIPE TRAIN TEST CHANGES...\n");
    return 2;
  }
  const auto backend = make_backend();
  const TextData texts({.train = {arguments[2]}, .test = {arguments[3]}},
                       load_recipe(arguments[1]));
  TrainingData data;
  FeatureRules encoded_by;
  for (const char* line : std::span(arguments + 4, arguments + count)) {
    std::istringstream words(line);
    const std::vector<std::string> changes(std::istream_iterator<std::string>(words), {});
    const Recipe recipe = load_recipe(arguments[1], changes);
    if (std::exchange(encoded_by, recipe.features) != recipe.features) {
      data = fit_and_encode(texts, split_rows(texts, recipe), recipe, {.backend = backend.get()});
    }
    const std::vector<float> class_weights = data.model.recipe.training.class_weights;
    data.model.recipe = recipe;
    data.model.recipe.training.class_weights = class_weights;
    Classifier classifier = Classifier::create(data, *backend);
    const TrainingResult result = classifier.train(data);
    fmt::print("{} [{}]: validation {:.2f}, test {:.2f}", arguments[1], line,
               100 * classifier.evaluate(data.valid).confusion().accuracy(),
               100 * result.test.confusion().accuracy());
    for (const Standing& one : result.leaderboard)
      fmt::print(", {} {:.2f}", name_of(one.kind), 100 * one.accuracy);
    fmt::print("\n");
    std::fflush(stdout);
  }
}
