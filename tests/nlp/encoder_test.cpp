// Pretrained encoders against Hugging Face's, from tests/golden/make_encoder_golden.py.
#include <filesystem>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "gatework/core/inference.hpp"
#include "gatework/core/network_file.hpp"
#include "gatework/kernels/devices.hpp"
#include "gatework/nlp/classifier.hpp"
#include "gatework/nlp/sentence_model.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/numbers.hpp"

namespace gatework::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

TEST_CASE("word pieces and vectors are those of Hugging Face") {
  const Json golden = Json::parse(read_file(source_file("tests/golden/encoders.json")));
  for (const auto& each : {std::pair{"tiny-bert", EncoderOutput::pooler},
                           {"tiny-bert", EncoderOutput::first},
                           {"tiny-bert", EncoderOutput::mean},
                           {"tiny-distilbert", EncoderOutput::sentence}}) {
    const Json& expected = golden[each.first];
    const std::string output(encoder_output_names[static_cast<int>(each.second)]);
    INFO(output);
    for_each_backend([&](Backend& backend) {
      EncoderRules rules = {.name = source_file("tests/golden/") + each.first,
                            .output = each.second};
      const SentenceModel model = load_sentence_model(rules, backend);
      Tokenizer tokenizer({.tokens = TokenKind::verbatim, .lowercase = false});
      TokenRows rows;
      for (std::size_t at = 0; at < golden["texts"].size(); ++at) {
        std::vector<std::int32_t> ids = {model.pieces.opening()};
        for (const std::string& token :
             tokenizer.tokenize(golden["texts"][at].get<std::string>())) {
          model.pieces.append(token, ids);
        }
        ids.resize(std::min<Index>(ids.size(), model.max_tokens - 1));
        ids.push_back(model.pieces.closing());
        CHECK_EQ(Json(ids), expected["ids"][at]);
        append(rows.tokens, ids);
        rows.close_row();
      }
      const std::vector<float> vectors =
          predict(*model.network->replica(backend), Examples{rows.offsets, rows.tokens});
      CHECK_LT(largest_error(vectors, expected[output].get<std::vector<double>>()), 1e-5);

      const ScratchFolder folder;
      save_network(*model.network, folder.path("network"));
      const auto loaded = load_network(folder.path("network"), backend);
      CHECK((predict(*loaded, Examples{rows.offsets, rows.tokens}) == vectors));
    });
  }
}

struct OwnEncoder {
  ScratchFolder folder;
  std::string encoder = folder.path("encoder");
  std::unique_ptr<Backend> backend = make_backend();

  OwnEncoder() { fs::copy(source_file("tests/golden/tiny-bert"), encoder); }

  TrainingData read(const char* recipe, std::vector<std::string> changes = {}) {
    changes.push_back("encoder.name=" + encoder);
    return read_training_data({.train = {source_file("data/sample.csv")}},
                              load_recipe(recipe, changes), backend.get());
  }

  void set(const char* key, const Json& value) {
    Json config = Json::parse(read_file(source_file("tests/golden/tiny-bert/config.json")));
    config[key] = value;
    folder.write("encoder/config.json", config.dump());
  }
};

TEST_CASE_FIXTURE(OwnEncoder, "a model finds its encoder after a move, and refuses any other") {
  const TrainingData data = read("encoder-forest", {"learner.kind=lda"});
  Classifier trained = Classifier::create(data, *backend);
  const std::string model = folder.path("model");
  trained.train_and_save(data, model);
  const std::string moved = folder.path("moved");
  fs::rename(encoder, moved);
  check_refusal([&] { Classifier::load(model, *backend); },
                {"needs the encoder", "LoadOptions::encoder"});
  CHECK_EQ(Classifier::load(model, *backend, {moved}).predict(Texts{"a cure"}).probabilities,
           trained.predict(Texts{"a cure"}).probabilities);

  std::string weights = read_file(moved + "/model.safetensors");
  weights.end()[-2] ^= 1;
  folder.write("moved/model.safetensors", weights);
  check_refusal([&] { Classifier::load(model, *backend, {moved}); }, {"not those", "model needs"});
}

TEST_CASE_FIXTURE(OwnEncoder, "a generic tokenizer takes its case from its normalizer") {
  folder.write("encoder/tokenizer_config.json", R"({"tokenizer_class": "TokenizersBackend"})");
  for (const bool lowercase : {true, false}) {
    const Json normalizer = {{"type", "BertNormalizer"}, {"lowercase", lowercase}};
    folder.write("encoder/tokenizer.json", Json{{"normalizer", normalizer}}.dump());
    Classifier classifier = Classifier::create(read("bert-head"), *backend);
    CHECK_EQ(lowercase, classifier.predict(Texts{"THE a"}).probabilities ==
                            classifier.predict(Texts{"the a"}).probabilities);
  }
}

TEST_CASE_FIXTURE(OwnEncoder, "bert-head holds out its published shares, and cuts at 15 pieces") {
  const TrainingData data = read("bert-head");
  CHECK_EQ(data.test.size(), 46);
  CHECK_EQ(data.valid.size(), 46);
  Classifier classifier = Classifier::create(data, *backend);
  const std::string thirteen = "a b c d e f g h i j k l m";
  const Prediction whole = classifier.predict(Texts{thirteen});
  const Prediction longer = classifier.predict(Texts{thirteen + " n"});
  CHECK_FALSE(whole.cut);
  CHECK(longer.cut);
  CHECK_EQ(whole.probabilities, longer.probabilities);
  CHECK(classifier.predict(Texts{"слово !"}).uninformed);
}

TEST_CASE_FIXTURE(OwnEncoder, "an encoder that cannot be run is named as such") {
  const auto refuses = [&](std::initializer_list<std::string> words) {
    check_refusal([&] { read("encoder-forest"); }, words);
  };
  check_refusal([&] { read("encoder-forest", {"encoder.components=19"}); }, {"18 wide"});
  set("model_type", "roberta");
  refuses({"roberta", "unsupported"});
  set("hidden_act", "swish");
  refuses({"swish", "unsupported"});
  set("hidden_size", 20);
  refuses({"model.safetensors", "x 20"});
  set("hidden_size", "wide");
  refuses({"settings files"});
  set("hidden_size", 18);
  fs::remove(encoder + "/model.safetensors");
  refuses({"no model.safetensors"});
}

}  // namespace
}  // namespace gatework::test
