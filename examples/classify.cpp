// Trains on a file of labelled texts, and labels a new one:  classify DATA TEXT
#include <cstdio>

#include "gatework/core/device_check.hpp"
#include "gatework/nlp/classifier.hpp"

int main(int count, char** arguments) {
  using namespace gatework;
  if (count != 3) return std::puts("usage: classify DATA TEXT"), 2;
  const auto backend = open_backend(std::nullopt);  // a GPU if there is one
  const TrainingData data = read_training_data({.train = {arguments[1]}}, load_recipe("default"));
  Classifier classifier = Classifier::create(data, *backend);
  const TrainingResult result = classifier.train(data);
  const Prediction answer = classifier.predict(Texts{arguments[2]});
  std::printf("%s, at %.0f%%; the test accuracy is %.0f%%\n",
              classifier.classes()[answer.label].c_str(), 100 * answer.probabilities[answer.label],
              100 * result.test.confusion().accuracy());
}
