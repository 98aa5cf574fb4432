// The first two stages of training data: reading, and splitting.
#include <fmt/core.h>

#include "gatework/io/printable.hpp"
#include "gatework/kernels/wording.hpp"
#include "gatework/nlp/training_data.hpp"

namespace gatework {
namespace {

DataSchema schema_of(const ReadReport& report, const ReadOptions& options, const Corpus& corpus) {
  DataSchema schema = {.label_map = options.label_map,
                       .classes = corpus.classes,
                       .label_type = corpus.label_type,
                       .separate_columns = options.model.separate_columns};
  for (const ChosenColumns& columns : report.columns) {
    if (columns.text.size() > schema.text.size()) schema.text = columns.text;
    if (schema.label.empty()) schema.label = columns.label;
  }
  return schema;
}

}  // namespace

TextData::TextData(DataSources from, const Recipe& recipe, const DataSchema* model, int threads)
    : sources(std::move(from)), rules(recipe.reading_rules()), tokenizer(rules) {
  ReadOptions options = sources.options;
  const auto read = [&](const std::vector<std::string>& files, ReadPurpose purpose) {
    ExampleReader reader(files, options, purpose);
    Corpus rows = read_corpus(reader, tokenizer, sources.keep_passages);
    reports.push_back(reader.report());
    return rows;
  };
  if (model != nullptr) options.model = *model;
  options.model.separate_columns = recipe.separates_columns();
  corpus = read(sources.train, model == nullptr ? ReadPurpose::train : ReadPurpose::eval);
  schema = model == nullptr ? schema_of(reports[0], options, corpus) : *model;

  options.model = schema;
  options.split_by.clear();
  if (!sources.valid.empty()) given_valid = read(sources.valid, ReadPurpose::eval);
  if (!sources.test.empty()) given_test = read(sources.test, ReadPurpose::eval);
  audit = std::async(threads > 1 ? std::launch::async : std::launch::deferred,
                     [this, seed = recipe.training.seed] {
                       return gatework::audit(corpus, tokenizer.forms(), seed);
                     });
}

bool TextData::suits(const Recipe& recipe) const {
  return recipe.reading_rules() == rules && recipe.separates_columns() == schema.separate_columns;
}

Split split_rows(const TextData& texts, const Recipe& recipe) {
  const SplitOptions options = split_options(
      texts.sources, {recipe.valid_fraction, recipe.test_fraction, recipe.training.seed});
  return split_and_check(texts.corpus, options, texts.sources.options.split_by, "text");
}

}  // namespace gatework
