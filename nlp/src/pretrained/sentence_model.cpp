// Reads the settings files that transformers and sentence-transformers write.
#include "gatework/nlp/sentence_model.hpp"

#include <fstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "gatework/core/digest.hpp"
#include "gatework/core/inference.hpp"
#include "gatework/core/layers/activations.hpp"
#include "gatework/core/layers/pooling.hpp"
#include "gatework/core/layers/transformer.hpp"
#include "gatework/io/limits.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/kernels/error.hpp"
#include "pretrained/bert_weights.hpp"
#include "pretrained/hub.hpp"

namespace gatework {
namespace {

using Json = nlohmann::json;
using Addition = std::function<void(Network&)>;

// What follows the last dot, as in "sentence_transformers.models.Pooling".
std::string last_name(const std::string& path) { return path.substr(path.rfind('.') + 1); }

// One pass packs the weights for the products, after which all of the network's replicas read them.
std::unique_ptr<Network> freeze(std::unique_ptr<Network> network, Precision precision) {
  for (Parameter& parameter : network->parameters()) parameter.set_trainable(false);
  network->prefer(precision);
  predict(*network, Examples{std::array<std::int64_t, 2>{0, 1}, std::array{0}});
  return network;
}

class Loader {
 public:
  Loader(EncoderRules& rules, Backend& backend, Precision precision,
         const TaskProgress& on_progress)
      : rules_(rules),
        backend_(backend),
        precision_(precision),
        files_(rules.name, rules.revision, on_progress) {}

  // The small files come first, so that an unsupported model is refused before its download.
  SentenceModel load() {
    const BertShape shape = read_shape(json("config.json", true));
    const Json modules = rules_.output == EncoderOutput::sentence ? json("modules.json") : Json();
    const Json sentences = modules.empty() ? Json::object() : json("sentence_bert_config.json");
    const Json tokenizer = json("tokenizer_config.json");
    WordPieces pieces = read_pieces(tokenizer, sentences.value("do_lower_case", false));

    std::unique_ptr<Network> network = read_network(shape, modules);
    double limit = shape.positions;
    const Json& own = sentences.contains("max_seq_length") ? sentences : tokenizer;
    for (const char* key : {"max_seq_length", "model_max_length"}) {
      if (own.contains(key) && own[key].is_number()) limit = std::min<double>(limit, own[key]);
    }
    if (!rules_.digest.empty() && rules_.digest != digest_.hex()) {
      refuse("its files are not those of the encoder that the model was trained with");
    }
    rules_.revision = files_.commit();
    rules_.digest = digest_.hex();
    return {std::move(pieces), freeze(std::move(network), precision_),
            static_cast<int>(std::max(limit, 2.0))};
  }

  [[noreturn]] void refuse(std::string_view problem) const {
    throw Error(fmt::format("cannot use the encoder {}: {}", excerpt(rules_.name), problem));
  }

 private:
  std::optional<std::string> text(const std::string& file) {
    const std::optional<std::filesystem::path> path = files_.find(file);
    if (!path) return std::nullopt;
    if (std::filesystem::file_size(*path) > 64 << 20) refuse(file + " is past the limit of 64 MiB");
    std::ifstream stream(*path, std::ios::binary);
    if (!stream) refuse(file + " cannot be read");
    std::string contents(std::istreambuf_iterator<char>(stream), {});
    digest_.add<char>(contents);
    return contents;
  }

  Json json(const std::string& file, bool required = false) {
    const std::optional<std::string> contents = text(file);
    if (!contents && required) refuse("it has no " + file);
    return Json::parse(contents.value_or("{}"), [&](int depth, Json::parse_event_t, Json&) {
      if (depth > max_json_depth)
        refuse(fmt::format("{} is nested past the limit of {}", file, max_json_depth));
      return true;
    });
  }

  SafetensorsFile tensors(const std::string& file) {
    const std::optional<std::filesystem::path> path = files_.find(file);
    if (!path)
      refuse(fmt::format("it has no {}, the only form of weights that gatework reads", file));
    SafetensorsFile opened(*path, "remove it and get the encoder again");
    digest_.add(opened.bytes());
    return opened;
  }

  [[nodiscard]] BertShape read_shape(const Json& config) const {
    const std::string type = config.value("model_type", "");
    if (type != "bert" && type != "distilbert") {
      refuse(fmt::format("its architecture, {}, is unsupported; gatework runs bert and distilbert",
                         excerpt(type)));
    }
    const bool is_distilled = type == "distilbert";
    for (const auto& [key, wanted] : {std::pair{is_distilled ? "activation" : "hidden_act", "gelu"},
                                      {"position_embedding_type", "absolute"}}) {
      if (config.value(key, wanted) == wanted) continue;
      refuse(fmt::format("its {} {} is unsupported", key, excerpt(config.value(key, wanted))));
    }
    if (config.value("is_decoder", false)) refuse("a decoder is unsupported");
    const auto size = [&](const char* in_bert, const char* in_distilled) {
      const Index value = config.at(is_distilled ? in_distilled : in_bert);
      if (value < 1 || value > 1 << 24) refuse(fmt::format("its {} is impossible", in_bert));
      return static_cast<int>(value);
    };
    const BertShape shape = {is_distilled,
                             size("num_hidden_layers", "n_layers"),
                             size("num_attention_heads", "n_heads"),
                             size("hidden_size", "dim"),
                             size("intermediate_size", "hidden_dim"),
                             size("vocab_size", "vocab_size"),
                             size("max_position_embeddings", "max_position_embeddings"),
                             config.value("layer_norm_eps", 1e-12F)};
    if (shape.width % shape.heads != 0) refuse("its heads do not divide its width");
    return shape;
  }

  // Newer releases of transformers write only the second file.
  std::vector<std::string> read_entries() {
    std::vector<std::string> entries;
    if (const std::optional<std::string> list = text("vocab.txt")) {
      std::istringstream lines(*list);
      for (std::string line; std::getline(lines, line);) {
        entries.push_back(line.substr(0, line.find_last_not_of(" \r") + 1));
      }
      return entries;
    }
    const Json model = json("tokenizer.json", true).at("model");
    if (model.value("type", "") != "WordPiece") {
      refuse(fmt::format("its tokenizer, {}, is unsupported; gatework has WordPiece",
                         excerpt(model.value("type", ""))));
    }
    entries.resize(model.at("vocab").size());
    for (const auto& [entry, id] : model.at("vocab").items()) {
      if (id.get<std::size_t>() >= entries.size()) refuse("its vocabulary has gaps");
      entries[id] = entry;
    }
    return entries;
  }

  WordPieces read_pieces(const Json& config, bool lowercases_first) {
    const std::string kind = config.value("tokenizer_class", "BertTokenizer");
    const bool is_generic = kind.starts_with("PreTrainedTokenizer") || kind == "TokenizersBackend";
    const Json rules = is_generic ? json("tokenizer.json", true).at("normalizer") : config;
    if (is_generic
            ? !rules.is_object() || rules.value("type", "") != "BertNormalizer"
            : !kind.starts_with("BertTokenizer") && !kind.starts_with("DistilBertTokenizer")) {
      refuse(fmt::format("its tokenizer, {}, is unsupported; gatework has BERT's", excerpt(kind)));
    }
    const bool lowercase = rules.value(is_generic ? "lowercase" : "do_lower_case", true);
    const Json strips = rules.value("strip_accents", Json());
    return {read_entries(),
            {lowercase || lowercases_first, strips.is_null() ? lowercase : strips.get<bool>(),
             rules.value(is_generic ? "handle_chinese_chars" : "tokenize_chinese_chars", true)}};
  }

  [[nodiscard]] std::optional<LayerSpec> read_pooling(const Json& config) const {
    std::string mode = config.value("pooling_mode", "");
    for (const auto& [key, value] : config.items()) {
      if (key.starts_with("pooling_mode_") && value == true) mode += key.substr(13);
    }
    if (mode == "mean" || mode == "mean_tokens") return LayerSpec::of<Mean>();
    if (mode == "max" || mode == "max_tokens") return LayerSpec::of<Maximum>();
    if (mode == "cls" || mode == "cls_token") return std::nullopt;
    refuse(fmt::format("its pooling, {}, is unsupported", excerpt(mode)));
  }

  // Unless a module says otherwise, the positions are averaged.
  std::unique_ptr<Network> read_network(const BertShape& shape, const Json& modules) {
    const SafetensorsFile weights = tensors("model.safetensors");
    const bool has_pooler = rules_.output == EncoderOutput::pooler;
    std::optional<LayerSpec> pooling;  // none takes the first position
    if (!has_pooler && rules_.output != EncoderOutput::first) pooling = LayerSpec::of<Mean>();
    std::vector<Addition> later_layers;
    for (const Json& module : modules) {
      const std::string kind = last_name(module.at("type"));
      const std::string folder = module.at("path");
      if (kind == "Pooling") {
        pooling = read_pooling(json(folder + "/config.json", true));
      } else if (kind == "Dense") {
        later_layers.push_back(read_dense(folder));
      } else if (kind == "Normalize") {
        later_layers.emplace_back([](Network& network) { network.add<UnitLength>(); });
      } else if (kind != "Transformer" || !folder.empty()) {
        refuse(fmt::format("its module {} is unsupported", excerpt(kind)));
      }
    }
    std::unique_ptr<Network> network = read_bert(weights, shape, !pooling, backend_);
    if (pooling) network->add(*pooling);
    if (has_pooler) add_pooler(weights, shape, *network);
    for (const Addition& add : later_layers) add(*network);
    return network;
  }

  Addition read_dense(const std::string& folder) {
    const Json config = json(folder + "/config.json", true);
    const std::map<std::string, std::optional<LayerSpec>> known = {
        {"Identity", std::nullopt},
        {"ReLU", LayerSpec::of<Relu>()},
        {"Sigmoid", LayerSpec::of<Sigmoid>()},
        {"Tanh", LayerSpec::of<Tanh>()}};
    const std::string name = last_name(config.at("activation_function"));
    const int units = config.at("out_features");
    if (!known.contains(name) || units < 1) {
      refuse(fmt::format("its dense module with {} is unsupported", excerpt(name)));
    }
    return [file = tensors(folder + "/model.safetensors"), units,
            activation = known.at(name)](Network& network) {
      add_dense(file, "linear", units, network);
      if (activation) network.add(*activation);
    };
  }

  EncoderRules& rules_;
  Backend& backend_;
  Precision precision_;
  ModelFiles files_;
  Digest digest_;
};

}  // namespace

SentenceModel load_sentence_model(EncoderRules& rules, Backend& backend, Precision precision,
                                  const TaskProgress& on_progress) {
  Loader loader(rules, backend, precision, on_progress);
  try {
    return loader.load();
  } catch (const Json::exception& error) {
    loader.refuse("one of its settings files is wrong: " + printable(error.what()));
  } catch (const std::filesystem::filesystem_error& error) {
    loader.refuse(fmt::format("{}: {}", printable(error.path1().string()), error.code().message()));
  }
}

}  // namespace gatework
