// Tries settings of a recipe that has an encoder, on texts that are encoded only once:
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
  const std::string without_pca = "encoder.components=0";
  const TrainingData encoded =
      read_training_data({.train = {arguments[2]}, .test = {arguments[3]}},
                         load_recipe(arguments[1], {&without_pca, 1}), backend.get());
  for (const char* line : std::span(arguments + 4, arguments + count)) {
    std::istringstream words(line);
    const std::vector<std::string> changes(std::istream_iterator<std::string>(words), {});
    TrainingData data = encoded;
    data.model.recipe = load_recipe(arguments[1], changes);
    data.model.recipe.training.class_weights = encoded.model.recipe.training.class_weights;
    data.fit_pca();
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
