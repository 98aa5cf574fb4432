#include "gatework/nlp/training_data.hpp"

#include <fmt/core.h>

#include "gatework/kernels/error.hpp"
#include "gatework/nlp/split.hpp"

namespace gatework {
namespace {

DataSchema schema_of(const ReadReport& report, const ReadOptions& options, const Corpus& corpus) {
  DataSchema schema = {.label_map = options.label_map, .classes = corpus.classes};
  for (const ChosenColumns& columns : report.columns) {
    if (columns.text.size() > schema.text.size()) schema.text = columns.text;
    if (schema.label.empty()) schema.label = columns.label;
  }
  return schema;
}

}  // namespace

ReadReport report_of(const ExampleReader& reader, std::int64_t cut_rows) {
  return {reader.counts(), cut_rows, reader.columns(), reader.warnings()};
}

TrainingData read_training_data(const DataSources& sources, const Recipe& recipe) {
  const Tokenizer tokenizer(recipe.text);
  ExampleReader reader(sources.train, sources.options, ReadPurpose::train);
  const Corpus corpus = read_corpus(reader, tokenizer);
  const CorpusSplit split =
      split_corpus(corpus, {.valid_fraction = sources.valid.empty() ? sources.valid_fraction : 0,
                            .test_fraction = sources.test.empty() ? sources.test_fraction : 0,
                            .seed = recipe.training.seed});

  TrainingData data = {.vocabulary = build_vocabulary(corpus, split.train),
                       .reports = {report_of(reader, corpus.cut_rows)}};
  data.schema = schema_of(data.reports.front(), sources.options, corpus);
  if (data.vocabulary.size() == 0) {
    throw Error(fmt::format(
        "no training row has a word that the recipe keeps, which is a run of {} to {} letters "
        "that is not a stop word; check --text, or change text.min_length with --set",
        recipe.text.min_length, recipe.text.max_length));
  }

  const auto held_out = [&](const std::vector<std::string>& given,
                            std::span<const std::int64_t> split_off, std::string_view part) {
    if (given.empty()) return encode_rows(corpus, split_off, data.vocabulary);
    ReadOptions options = sources.options;
    options.model = data.schema;
    ExampleReader other_reader(given, options, ReadPurpose::eval);
    const Corpus other = read_corpus(other_reader, tokenizer);
    ReadReport& report = data.reports.emplace_back(report_of(other_reader, other.cut_rows));
    if (const std::int64_t overlap = count_overlap(corpus, split.train, other); overlap > 0) {
      report.warnings.push_back(
          fmt::format("{} of the {} {} rows are also training rows, which flatters the score",
                      overlap, other.rows.size(), part));
    }
    return encode_rows(other, all_rows(other), data.vocabulary);
  };
  data.train = encode_rows(corpus, split.train, data.vocabulary);
  data.valid = held_out(sources.valid, split.valid, "validation");
  data.test = held_out(sources.test, split.test, "test");
  return data;
}

}  // namespace gatework
