// The expected values are scikit-learn's, from tests/golden/make_sklearn_golden.py.
#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "gatework/kernels/devices.hpp"
#include "gatework/nlp/classifier.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace gatework::test {
namespace {

using Json = nlohmann::json;

TEST_CASE("TF-IDF values and passive-aggressive weights are those of scikit-learn") {
  const Json golden = Json::parse(read_file(source_file("tests/golden/tfidf.json")));
  MemoryTable table = {{"text", "label"}};
  for (const Json& row : golden["rows"]) {
    for (const Json& field : row) table.fields.emplace_back(field.get_ref<const std::string&>());
  }
  const auto backend = make_backend();
  for (const Json& expected : golden["cases"]) {
    std::vector<std::string> changes = expected["changes"];
    changes.insert(changes.end(), {"text.stop_words=none", "learner.shuffle=false"});
    const TrainingData data = read_training_data({.train = {"rows"},
                                                  .valid_fraction = 0,
                                                  .test_fraction = 0,
                                                  .options = {.table = {.memory = &table}}},
                                                 load_recipe("tfidf-pa", changes));
    const Vocabulary& terms = data.model.dictionary().vocabularies.at(0);
    REQUIRE_EQ(terms.size(), expected["weights"].size());
    const EncodedRows::Input& bag = data.train.inputs.at(0);
    REQUIRE_EQ(bag.rows.row(0).size(), expected["first_row"].size());
    for (std::size_t at = 0; at < bag.rows.row(0).size(); ++at) {
      const double value = expected["first_row"].at(std::string(terms.word(bag.rows.tokens[at])));
      CHECK_LT(std::abs(bag.weights[at] - value), 1e-6);
    }
    Classifier classifier = Classifier::create(data, *backend);
    classifier.train(data);
    const ScratchFolder folder;
    classifier.save(folder.path("model"));
    const SafetensorsFile file(folder.path("model"));
    const std::span<const float> weights = file.floats("linear.weights");
    for (std::int32_t term = 0; term < terms.size(); ++term) {
      CHECK_LT(std::abs(weights[term] -
                        expected["weights"].at(std::string(terms.word(term))).get<double>()),
               1e-6);
    }
    CHECK_LT(std::abs(weights[terms.size()] - expected["intercept"].get<double>()), 1e-6);
  }
}

TEST_CASE("parts of a recipe that do not go together are refused") {
  const auto refuses = [](const char* toml, const char* words) {
    check_refusal([&] { parse_recipe(toml, "mine.toml"); }, {"mine.toml", words});
  };
  refuses("[tfidf]", "needs a [learner]");
  refuses("[learner]\nkind = 'svm'", "needs [tfidf]");
  refuses("[tfidf]\n[ngrams]", "cannot go with");
  refuses("[tfidf]\n[learner]\nkind = 'oak'", "random_forest");
  refuses("[encoder]\nname = 'a'\n[text]\nlowercase = true", "no key 'lowercase'");
  const auto read = [](const std::string& change) {
    read_training_data({.train = {source_file("data/sample.csv")}},
                       load_recipe("tfidf-pa", {&change, 1}));
  };
  check_refusal([&] { read("learner.kind=tree"); }, {"linear learner"});
  check_refusal([&] { read("tfidf.shortest=2"); }, {"tfidf.longest"});
  check_refusal([&] { read("training.batch_size=2"); }, {"no key 'batch_size'"});
}

}  // namespace
}  // namespace gatework::test
