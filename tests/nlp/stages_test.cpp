// The stages of training data taken one at a time, and what classifiers share.
#include <doctest/doctest.h>

#include "gatework/kernels/devices.hpp"
#include "gatework/nlp/classifier.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace gatework::test {
namespace {

struct TwoFiles {
  static Recipe small(const char* name) {
    return load_recipe(name, std::array<std::string, 2>{"epochs=1", "text.stop_words=none"});
  }

  ScratchFolder folder;
  DataSources first = {
      .train = {folder.write("first.csv", "text,label\nzinc zinc yarn,real\nxray,fake\n")},
      .valid_fraction = 0,
      .test_fraction = 0};
  DataSources second = {
      .train = {folder.write("second.csv", "text,label\nxray xray,real\nwolf zinc,fake\n")},
      .valid_fraction = 0,
      .test_fraction = 0};
  std::unique_ptr<Backend> backend = make_backend();
};

TEST_CASE_FIXTURE(TwoFiles, "one reading serves several folds and recipes, with no file left") {
  const Recipe recipe = small("bilstm");
  const TextData texts(first, recipe);
  std::filesystem::remove(first.train[0]);
  const auto words_of = [&](const Split& fold, const Recipe& own) {
    return fit_and_encode(texts, fold, own).model.dictionary().vocabularies.at(0).words();
  };
  using Words = std::vector<std::string>;
  CHECK((words_of({.train = {0}, .test = {1}}, recipe) == Words{"zinc", "yarn"}));
  CHECK((words_of({.train = {1}, .test = {0}}, recipe) == Words{"xray"}));
  const Recipe stricter =
      change_recipe(recipe, std::array<std::string, 1>{"vocabulary.min_count=2"});
  CHECK((words_of({.train = {0, 1}}, stricter) == Words{"zinc"}));

  check_refusal([&] { words_of({.train = {0}}, small("default")); }, {"other tokens"});
  check_refusal([&] { words_of({.train = {2}}, recipe); }, {"other data"});
}

TEST_CASE_FIXTURE(TwoFiles, "a loaded model refuses data that has a vocabulary of its own") {
  for (const char* name : {"bilstm", "default", "tfidf-svm"}) {
    INFO(name);
    const TrainingData data = read_training_data(first, small(name));
    Classifier::create(data, *backend).train_and_save(data, folder.path("model"));
    Classifier loaded = Classifier::load(folder.path("model"), *backend);
    check_refusal([&] { loaded.train(read_training_data(second, small(name))); }, {"encode_for"});
    CHECK_NOTHROW(loaded.train(read_training_data(first, small(name))));
  }
}

TEST_CASE_FIXTURE(TwoFiles, "data that is encoded for a model trains its own words' rows") {
  Classifier classifier = Classifier::create(read_training_data(first, small("bilstm")), *backend);
  const Ensemble before = classifier.ensemble();
  const Model& model = before.models[0];
  const TextData texts(second, model);
  const TrainingData data = encode_for(texts, split_rows(texts, model.recipe), model);
  classifier.train(data);

  const auto row_of = [&](const Model& any, const char* word) {
    const ConstMatrix table = any.scorer->network()->parameters().begin()->values().view();
    return download(*backend, table.row_range(any.dictionary().vocabularies[0].find(word), 1));
  };
  const Model& trained = classifier.models()[0];
  CHECK((row_of(trained, "xray") != row_of(model, "xray")));
  CHECK((row_of(trained, "zinc") != row_of(model, "zinc")));
  CHECK((row_of(trained, "yarn") == row_of(model, "yarn")));  // which the second file lacks
}

TEST_CASE_FIXTURE(TwoFiles,
                  "training one classifier leaves another of the same ensemble as it was") {
  const TrainingData data = read_training_data(first, small("default"));
  Classifier one = Classifier::create(data, *backend);
  Classifier other(one.ensemble(), *backend);
  const std::vector<float> before = other.predict(Texts{"zinc"}).probabilities;
  one.train(data);
  CHECK((one.predict(Texts{"zinc"}).probabilities != before));
  CHECK((other.predict(Texts{"zinc"}).probabilities == before));
}

TEST_CASE_FIXTURE(TwoFiles, "a model that reads columns apart refuses data with fewer") {
  const Recipe recipe = parse_recipe(R"(layers = [
  {kind = "embedding", width = 2}, {kind = "mean"}, {kind = "join"}])",
                                     "test");
  DataSources both = first;
  both.train = {folder.write("both.csv", "title,text,label\nzinc,yarn,real\nxray,wolf,fake\n")};
  const ModelDescription model = read_training_data(both, recipe).model;
  const TextData texts(first, recipe);
  check_refusal([&] { encode_for(texts, {.train = {0, 1}}, model); }, {"other columns"});
}

TEST_CASE_FIXTURE(TwoFiles, "a fold that lacks a class makes no model, whose file would not load") {
  const Recipe recipe = small("bilstm");
  const TrainingData data = fit_and_encode(TextData(first, recipe), {.train = {0}}, recipe);
  check_refusal([&] { Classifier::create(data, *backend); }, {"no training rows"});
}

TEST_CASE_FIXTURE(TwoFiles, "more training with no rows held out drops the old scorecard") {
  DataSources tested = first;
  tested.test = second.train;
  const TrainingData data = read_training_data(tested, small("bilstm"));
  Classifier classifier = Classifier::create(data, *backend);
  classifier.train(data);
  REQUIRE(classifier.scorecard());
  classifier.train(read_training_data(first, small("bilstm")));
  CHECK_FALSE(classifier.scorecard());
}

TEST_CASE_FIXTURE(TwoFiles, "a classifier or a blend with parts missing is refused") {
  check_refusal([&] { Classifier(Ensemble(), *backend); }, {"at least one model"});
  const Classifier one = Classifier::create(read_training_data(first, small("bilstm")), *backend);
  check_refusal([&] { Classifier::blend(std::array{&one}, {}); }, {"the data of each"});
}

}  // namespace
}  // namespace gatework::test
