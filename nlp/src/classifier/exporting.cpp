#include "gatework/nlp/exporting.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "gatework/core/lstm_stack.hpp"
#include "gatework/core/replacement_file.hpp"
#include "gatework/nlp/printable.hpp"

namespace gatework {
namespace {

const Model& exportable_model(const Classifier& classifier) {
  const Model& model = classifier.models().front();
  const Recipe& recipe = model.description().recipe;
  if (classifier.models().size() == 1 && !recipe.tfidf && !recipe.encoder) return model;
  throw Error(fmt::format(
      "{} cannot be written as ONNX: only a single network with embeddings can, such as default, "
      "bilstm, stacked-lstm or average",
      excerpt(classifier.name())));
}

Index pieces_in(const Model& model) {
  return model.description().recipe.vocabulary.token_features ? 4 : 0;
}

std::string describe(const ModelDescription& model) {
  const TextRules& rules = model.recipe.text;
  nlohmann::ordered_json json = {{"exported_by", "gatework " GATEWORK_VERSION},
                                 {"labels", model.schema.classes},
                                 {"text_columns", model.schema.text},
                                 {"recipe", format_recipe(model.recipe)},
                                 {"stop_words", rules.stop_words}};
  for (const Vocabulary& vocabulary : model.dictionary.vocabularies) {
    json["vocabularies"].push_back(vocabulary.words());
  }
  const LargeVector<float>& idf = model.dictionary.idf;
  if (!idf.empty()) json["idf"] = std::vector<float>(idf.begin(), idf.end());
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace

std::vector<std::string> export_model(const Classifier& classifier, const std::string& path) {
  if (path.ends_with(".safetensors")) {
    const Model* model = classifier.recurrent_model();
    if (model == nullptr)
      throw Error(fmt::format("{} has no LSTM to export", excerpt(classifier.name())));
    write_state_dict(export_lstms(*model->network()), path);
    return {path};
  }
  if (!path.ends_with(".onnx"))
    throw Error("the name of an export must end in .onnx or .safetensors");
  const Model& model = exportable_model(classifier);
  const std::string beside = path + ".json";
  check_replaceable(path, "\x08\x08\x12\x08gatework", "an export");
  check_replaceable(beside, R"({"exported_by":"gatework)", "an export");
  replace_file(path, to_onnx(*model.network(), pieces_in(model)));
  replace_file(beside, describe(model.description()));
  return {path, beside};
}

std::map<std::string, OnnxInput> onnx_inputs(Classifier& classifier,
                                             std::span<const Texts> examples) {
  exportable_model(classifier);
  Model& model = classifier.models().front();
  model.drop_waiting();
  for (const Texts& texts : examples) model.add(CleanTexts(classifier.by_column(texts)).example());
  const EncodedRows rows = model.take();
  return to_onnx_inputs(*model.network(), rows.view(), pieces_in(model));
}

}  // namespace gatework
