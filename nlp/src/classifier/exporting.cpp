#include "gatework/nlp/exporting.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "features/pieces.hpp"
#include "gatework/core/lstm_stack.hpp"
#include "gatework/core/replacement_file.hpp"
#include "gatework/io/printable.hpp"

namespace gatework {
namespace {

const Model& exportable_model(const Classifier& classifier) {
  const Model& model = classifier.models().front();
  if (classifier.models().size() == 1 && model.recipe.find<EmbeddingRules>() != nullptr)
    return model;
  throw Error(fmt::format(
      "{} cannot be written as ONNX: only a single network with embeddings can, such as default, "
      "bilstm, stacked-lstm or average",
      excerpt(classifier.name())));
}

Index pieces_in(const Model& model) {
  return model.recipe.find<EmbeddingRules>()->vocabulary.token_features ? 4 : 0;
}

OnnxFallback fallback_of(const ModelDescription& model) {
  OnnxFallback fallback = {model.class_shares()};
  for (const Vocabulary& vocabulary : model.dictionary().vocabularies) {
    std::vector<float>& evidence = fallback.evidence.emplace_back(std::max(vocabulary.size(), 1));
    for (std::int32_t id = 0; id < vocabulary.size(); ++id) {
      evidence[id] = evidence_of(vocabulary.word(id));
    }
  }
  return fallback;
}

// Whether a row has a known word among the tokens that the network reads.
bool shows_evidence(const ModelDescription& model, std::span<const Examples> inputs, Index row) {
  for (std::size_t column = 0; column < model.dictionary().vocabularies.size(); ++column) {
    const Vocabulary& entries = model.dictionary().vocabularies[column];
    const Examples& input = inputs[column];
    for (Index at = input.offsets[row]; at < input.offsets[row + 1]; ++at) {
      int evidence = 0;
      for (const std::int32_t piece : input.pieces_at(at))
        evidence += evidence_of(entries.word(piece));
      if (evidence > 0) return true;
    }
  }
  return false;
}

// N-grams read past the token limit, so a text's only known word may not be among its tokens. These
// rows get some known word in one more step, which is past their length and so is not read.
void add_known_word(const Model& model, std::span<const Index> rows,
                    std::map<std::string, OnnxInput>& inputs) {
  const std::vector<Vocabulary>& vocabularies = model.dictionary().vocabularies;
  for (Index column = 0; column < std::ssize(vocabularies); ++column) {
    const Vocabulary& entries = vocabularies[column];
    std::int32_t known = 0;
    while (known < entries.size() && evidence_of(entries.word(known)) <= 0) ++known;
    if (known == entries.size()) continue;

    OnnxInput& tokens = inputs.at(onnx_tokens_name(column));
    const Index texts = tokens.shape[0];
    const Index width = std::ssize(tokens.integers) / texts;
    const Index wider = width + std::max<Index>(pieces_in(model), 1);
    std::vector<std::int64_t> widened(texts * wider, -1);
    for (Index row = 0; row < texts; ++row) {
      std::copy_n(&tokens.integers[row * width], width, &widened[row * wider]);
    }
    for (const Index row : rows) widened[row * wider + width] = known;
    tokens.integers = std::move(widened);
    ++tokens.shape[1];
    return;
  }
}

std::string describe(const ModelDescription& model) {
  nlohmann::ordered_json labels;
  for (std::size_t k = 0; k < model.schema.classes.size(); ++k) {
    std::visit([&](const auto& value) { labels.push_back(value); }, model.label(k));
  }
  const TextRules& rules = model.recipe.text;
  nlohmann::ordered_json json = {{"exported_by", "gatework " GATEWORK_VERSION},
                                 {"labels", labels},
                                 {"text_columns", model.schema.text},
                                 {"recipe", format_recipe(model.recipe)},
                                 {"stop_words", rules.stop_words}};
  for (const Vocabulary& vocabulary : model.dictionary().vocabularies) {
    json["vocabularies"].push_back(vocabulary.words());
  }
  const LargeVector<float>& idf = model.dictionary().idf;
  if (!idf.empty()) json["idf"] = std::vector<float>(idf.begin(), idf.end());
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace

std::vector<std::string> export_model(const Classifier& classifier, const std::string& path) {
  if (path.ends_with(".safetensors")) {
    const Model* model = classifier.recurrent_model();
    if (model == nullptr)
      throw Error(fmt::format("{} has no LSTM, GRU or RNN to export", excerpt(classifier.name())));
    write_state_dict(export_lstms(*model->scorer->network()), path);
    return {path};
  }
  if (!path.ends_with(".onnx"))
    throw Error("the name of an export must end in .onnx or .safetensors");
  const Model& model = exportable_model(classifier);
  const std::string beside = path + ".json";
  check_replaceable(beside, R"({"exported_by":"gatework)", "an export");
  write_onnx(to_onnx(*model.scorer->network(), pieces_in(model), fallback_of(model)), path);
  replace_file(beside, describe(model));
  return {path, beside};
}

std::map<std::string, OnnxInput> onnx_inputs(Classifier& classifier,
                                             std::span<const Texts> examples) {
  const Model& model = exportable_model(classifier);
  Predictor& predictor = classifier.predictors().front();
  predictor.drop_waiting();
  for (const Texts& texts : examples)
    predictor.add(CleanTexts(classifier.by_column(texts)).example());
  const EncodedRows rows = predictor.take();
  const std::vector<Examples> view = rows.view();
  auto inputs = to_onnx_inputs(*model.scorer->network(), view, pieces_in(model));
  std::vector<Index> known_late;
  for (Index row = 0; row < rows.size(); ++row) {
    if (rows.is_informed[row] && !shows_evidence(model, view, row)) known_late.push_back(row);
  }
  if (!known_late.empty()) add_known_word(model, known_late, inputs);
  return inputs;
}

}  // namespace gatework
