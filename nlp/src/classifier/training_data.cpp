#include "gatework/nlp/training_data.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>

#include <fmt/core.h>

#include "classifier/pretrained.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/nlp/printable.hpp"
#include "gatework/nlp/split.hpp"

namespace gatework {
namespace {

DataSchema schema_of(const ReadReport& report, const ReadOptions& options, const Corpus& corpus) {
  DataSchema schema = {.label_map = options.label_map,
                       .classes = corpus.classes,
                       .separate_columns = options.model.separate_columns};
  for (const ChosenColumns& columns : report.columns) {
    if (columns.text.size() > schema.text.size()) schema.text = columns.text;
    if (schema.label.empty()) schema.label = columns.label;
  }
  return schema;
}

std::vector<float> class_weights_of(const ModelDescription& model) try {
  const std::string& setting = model.recipe.class_weights;
  const std::vector<std::string>& classes = model.schema.classes;
  if (setting == "none") return model.recipe.training.class_weights;
  std::vector<float> weights(classes.size(), 1);
  if (setting == "balanced") {
    const double rows = std::accumulate(model.class_rows.begin(), model.class_rows.end(), 0.0);
    std::ranges::transform(model.class_rows, weights.begin(),
                           [&](std::int64_t own) { return rows / classes.size() / own; });
    return weights;
  }
  for (const auto& [label, text] : parse_label_map(setting)) {
    const auto found = std::ranges::find(classes, label);
    float weight = 0;
    const char* end = std::from_chars(text.data(), text.data() + text.size(), weight).ptr;
    const bool valid = found != classes.end() && *end == 0 && weight > 0 && weight <= 1e6;
    if (!valid) throw Error(label);
    weights[found - classes.begin()] = weight;
  }
  return weights;
} catch (const Error&) {
  throw Error(fmt::format(
      "training.class_weights is {}; it must be none, balanced, or pairs such as fake=2,real=0.5 "
      "with weights above 0 for some of the classes {}",
      excerpt(model.recipe.class_weights), excerpts(model.schema.classes)));
}

CorpusSplit split_as_asked(const Corpus& corpus, const DataSources& sources, std::uint32_t seed,
                           ReadReport& report) {
  const SplitOptions options = {sources.valid.empty() ? sources.valid_fraction : 0,
                                sources.test.empty() ? sources.test_fraction : 0, seed};
  CorpusSplit split = split_corpus(corpus, options);
  const auto check = [&](std::span<const std::int64_t> rows, double fraction, const char* part) {
    if (sources.options.split_by.empty() || fraction == 0) return;
    if (rows.empty()) {
      throw Error(fmt::format(
          "--split-by {}: its groups are too few or too large to give any {} rows while every "
          "class "
          "keeps training rows; hold out a larger fraction, or choose a column with more values",
          excerpt(sources.options.split_by), part));
    }
    std::vector<std::string> absent = corpus.classes;
    for (const std::int64_t row : rows) absent[corpus.labels[row]].clear();
    std::erase(absent, "");
    if (absent.empty()) return;
    report.warnings.push_back(fmt::format(
        "with whole groups on one side, no {} row has the label {}", part, excerpts(absent)));
  };
  check(split.test, options.test_fraction, "test");
  check(split.valid, options.valid_fraction, "validation");
  return split;
}

void require_words(const TrainingData& data) {
  if (std::ranges::count(data.train.is_informed, true) > 0) return;
  const Recipe& recipe = data.model.recipe;
  throw Error(fmt::format(
      "no training row has a word that the recipe keeps, with text.tokens = {}, text.min_length = "
      "{}, text.stop_words = {} and vocabulary.min_count = {}; check --text and --strip, or change "
      "one with --set",
      token_kind_names[static_cast<int>(recipe.text.tokens)], recipe.text.min_length,
      recipe.stop_list, recipe.vocabulary.min_count));
}

std::int64_t count_cut(const EncodedRows& rows) { return std::ranges::count(rows.is_cut, true); }

}  // namespace

TrainingData read_training_data(const DataSources& sources, const Recipe& recipe) {
  Tokenizer tokenizer(recipe.reading_rules());
  ReadOptions options = sources.options;
  options.model.separate_columns = recipe.separates_columns();
  ExampleReader reader(sources.train, options, ReadPurpose::train);
  const Corpus corpus = read_corpus(reader, tokenizer, sources.keep_passages);
  TrainingData data = {.reports = {reader.report()},
                       .audit = audit(corpus, tokenizer.forms(), recipe.training.seed)};
  const CorpusSplit split = split_as_asked(corpus, sources, recipe.training.seed, data.reports[0]);

  ModelDescription& model =
      data.model = {.recipe = recipe,
                    .schema = schema_of(reader.report(), options, corpus),
                    .class_rows = std::vector<std::int64_t>(corpus.classes.size()),
                    .dictionary = build_dictionary(recipe, corpus, tokenizer.forms(), split.train)};
  for (const std::int64_t row : split.train) ++model.class_rows[corpus.labels[row]];
  model.recipe.training.class_weights = class_weights_of(model);
  if (!sources.vectors.empty()) {
    adopt_vectors(sources.vectors, data);
  } else if (auto* embedding = model.recipe.embedding(); embedding && !embedding->trainable) {
    embedding->trainable = true;
    data.reports[0].warnings.emplace_back(
        "the recipe is meant for --vectors; without them it trains an embedding of its own");
  }

  Encoder encoder(model.recipe, model.dictionary);
  data.train = encoder.encode(corpus, tokenizer.forms(), split.train);
  require_words(data);
  data.valid = encoder.encode(corpus, tokenizer.forms(), split.valid);
  data.test = encoder.encode(corpus, tokenizer.forms(), split.test);
  data.reports[0].cut_rows = count_cut(data.train) + count_cut(data.valid) + count_cut(data.test);

  options.model = model.schema;
  options.split_by.clear();
  const auto read_given = [&](const std::vector<std::string>& given, std::string_view part) {
    ExampleReader other_reader(given, options, ReadPurpose::eval);
    const Corpus other = read_corpus(other_reader, tokenizer, sources.keep_passages);
    EncodedRows rows = encoder.encode(other, tokenizer.forms(), all_rows(other));
    ReadReport& report = data.reports.emplace_back(other_reader.report());
    report.cut_rows = count_cut(rows);
    if (const std::int64_t overlap = count_overlap(corpus, split.train, other); overlap > 0) {
      report.warnings.push_back(
          fmt::format("{} of the {} {} rows are also training rows, which flatters the score",
                      overlap, other.size(), part));
    }
    return rows;
  };
  if (!sources.valid.empty()) data.valid = read_given(sources.valid, "validation");
  if (!sources.test.empty()) data.test = read_given(sources.test, "test");
  for (ReadReport& report : data.reports) report.rest_is_read = recipe.ngrams.enabled;
  return data;
}

}  // namespace gatework
