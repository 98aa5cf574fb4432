#include "gatework/nlp/training_data.hpp"

#include <algorithm>
#include <charconv>
#include <future>
#include <numeric>

#include <fmt/core.h>

#include "classifier/adopted_vectors.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/wording.hpp"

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
    const std::optional<std::int32_t> found = find_class(classes, label);
    float weight = 0;
    const char* end = std::from_chars(text.data(), text.data() + text.size(), weight).ptr;
    const bool valid = found && *end == 0 && weight > 0 && weight <= 1e6;
    if (!valid) throw Error(label);
    weights[*found] = weight;
  }
  return weights;
} catch (const Error&) {
  throw Error(fmt::format(
      "training.class_weights is {}; it must be none, balanced, or pairs such as fake=2,real=0.5 "
      "with weights above 0 for some of the classes {}",
      excerpt(model.recipe.class_weights), excerpts(model.schema.classes)));
}

CorpusSplit split_as_asked(const Corpus& corpus, const DataSources& sources, const Recipe& recipe,
                           ReadReport& report) {
  if (sources.split != nullptr) {
    const auto& [train, valid, test] = *sources.split;
    if (std::ssize(train) + std::ssize(valid) + std::ssize(test) == corpus.size())
      return *sources.split;
    throw Error("the data has changed since it was first read");
  }
  const SplitOptions options = {sources.valid.empty() ? recipe.valid_fraction : 0,
                                sources.test.empty() ? recipe.test_fraction : 0,
                                recipe.training.seed};
  CorpusSplit split = split_corpus(corpus, options);
  const auto check = [&](std::span<const std::int64_t> rows, double fraction, const char* part) {
    if (fraction == 0) return;
    const bool is_grouped = !sources.options.split_by.empty();
    if (is_grouped && rows.empty()) {
      throw Error(fmt::format(
          "{}: its groups are too few or too large to give any {} rows while every class "
          "keeps training rows; hold out a larger fraction, or choose a column with more values",
          setting::split_by.with(excerpt(sources.options.split_by)), part));
    }
    std::vector<std::string> absent = corpus.classes;
    for (const std::int64_t row : rows) absent[corpus.labels[row]].clear();
    std::erase(absent, "");
    if (absent.empty()) return;
    report.warnings.push_back(
        fmt::format("with {}, no {} row has the label {}",
                    is_grouped ? "whole groups on one side" : "too few distinct texts to spare one",
                    part, excerpts(absent)));
  };
  check(split.test, options.test_fraction, "test");
  check(split.valid, options.valid_fraction, "validation");
  return split;
}

void require_words(const TrainingData& data) {
  if (std::ranges::count(data.train.is_informed, true) > 0) return;
  const Recipe& recipe = data.model.recipe;
  if (recipe.encoder) throw Error("the encoder knows no word of any training row; choose another");
  const std::string remedy =
      fmt::format("; check {}{}, or change one with {}", advice("{} and ", {setting::text.name()}),
                  setting::strip.name(), setting::any_recipe_change.name());
  throw Error(fmt::format(
      "no training row has a word that the recipe keeps, with text.tokens = {}, text.min_length = "
      "{}, text.stop_words = {} and {} = {}{}",
      token_kind_names[static_cast<int>(recipe.text.tokens)], recipe.text.min_length,
      recipe.stop_list, recipe.tfidf ? "tfidf.min_texts" : "vocabulary.min_count",
      recipe.tfidf ? recipe.tfidf->min_texts : recipe.vocabulary.min_count, remedy));
}

void check(const DataSources& sources, const Recipe& recipe, const Backend* backend) {
  if (recipe.encoder && backend == nullptr)
    throw Error("a recipe with an [encoder] needs a Backend");
  if (!sources.vectors.empty() && (recipe.tfidf || recipe.encoder)) {
    throw Error(fmt::format("the recipe {} has no embedding for {} to fill", excerpt(recipe.name),
                            setting::vectors.name()));
  }
  if (recipe.tfidf && !is_linear(recipe.learner->kind)) {
    throw Error(
        "TF-IDF needs a linear learner: set learner.kind to pa1, pa2, logistic, ridge or svm");
  }
}

// Before the long work of encoding, all that could be wrong with the settings is tried.
void adopt_encoder(ModelDescription& model, Backend& backend, const TaskProgress& on_progress) {
  Recipe& recipe = model.recipe;
  const auto sentences = std::make_shared<SentenceModel>(
      load_sentence_model(*recipe.encoder, backend, recipe.precision, on_progress));
  model.dictionary.sentences = sentences;
  recipe.text.max_tokens = std::min(recipe.text.max_tokens, std::max(sentences->max_tokens, 3));
  const Index width = sentences->network->output().width;
  if (recipe.encoder->components > width) {
    throw Error(fmt::format("encoder.components is {}, but the encoder's vectors are only {} wide",
                            recipe.encoder->components, width));
  }
  if (!recipe.learner) build_network(recipe, {.features = width}, backend);
}

}  // namespace

LabelValue ModelDescription::label(std::size_t k) const {
  return label_value(schema.classes[k], schema.label_type).value_or(schema.classes[k]);
}

std::vector<float> ModelDescription::class_shares() const {
  const double all = std::accumulate(class_rows.begin(), class_rows.end(), 0.0);
  std::vector<float> shares(class_rows.size());
  std::ranges::transform(class_rows, shares.begin(), [all](double own) { return own / all; });
  return shares;
}

void TrainingData::fit_pca() {
  const std::optional<EncoderRules>& rules = model.recipe.encoder;
  if (!rules || rules->components == 0 || model.dictionary.pca) return;
  const Index width = model.dictionary.vector_width();
  const Pca& pca = model.dictionary.pca.emplace(
      Pca::fit({train.inputs[0].features.data(), train.size(), width, width}, rules->components));
  for (EncodedRows* rows : {&train, &valid, &test}) rows->reduce(pca);
}

TrainingData read_training_data(const DataSources& sources, const Recipe& recipe, Backend* backend,
                                const TaskProgress& on_progress) {
  check(sources, recipe, backend);
  Tokenizer tokenizer(recipe.reading_rules());
  ReadOptions options = sources.options;
  options.model.separate_columns = recipe.separates_columns();
  ExampleReader reader(sources.train, options, ReadPurpose::train);
  const Corpus corpus = read_corpus(reader, tokenizer, sources.keep_passages);
  const bool has_spare_thread = backend != nullptr && backend->threads() > 1;
  std::future<Audit> findings =
      std::async(has_spare_thread ? std::launch::async : std::launch::deferred,
                 [&] { return audit(corpus, tokenizer.forms(), recipe.training.seed); });
  TrainingData data = {.reports = {reader.report()}};

  ModelDescription& model =
      data.model = {.recipe = recipe,
                    .schema = schema_of(reader.report(), options, corpus),
                    .class_rows = std::vector<std::int64_t>(corpus.classes.size())};
  model.recipe.valid_fraction = sources.valid_fraction.value_or(recipe.valid_fraction);
  model.recipe.test_fraction = sources.test_fraction.value_or(recipe.test_fraction);
  const CorpusSplit& split = data.split =
      split_as_asked(corpus, sources, model.recipe, data.reports[0]);
  for (const std::int64_t row : split.train) ++model.class_rows[corpus.labels[row]];
  model.recipe.training.class_weights = class_weights_of(model);
  if (recipe.encoder) {
    adopt_encoder(model, *backend, on_progress);
  } else {
    model.dictionary = build_dictionary(recipe, corpus, tokenizer.forms(), split.train);
  }
  if (!sources.vectors.empty()) {
    adopt_vectors(sources.vectors, data);
  } else if (auto* embedding = model.recipe.embedding(); embedding && !embedding->trainable) {
    embedding->trainable = true;
    data.reports[0].warnings.push_back(
        fmt::format("the recipe is meant for {}; without them it trains an embedding of its own",
                    setting::vectors.name()));
  }

  // Other files are read before anything is encoded, so that a fault in one is met early. They add
  // to the tokenizer's forms, which the audit must have done with.
  if (!sources.valid.empty() || !sources.test.empty()) findings.wait();
  options.model = model.schema;
  options.split_by.clear();
  const auto read_given = [&](const std::vector<std::string>& given, std::string_view part) {
    if (given.empty()) return Corpus();
    ExampleReader other_reader(given, options, ReadPurpose::eval);
    Corpus other = read_corpus(other_reader, tokenizer, sources.keep_passages);
    ReadReport& report = data.reports.emplace_back(other_reader.report());
    if (const std::int64_t overlap = count_overlap(corpus, split.train, other); overlap > 0) {
      report.warnings.push_back(
          fmt::format("{} of the {} {} rows are also training rows, which flatters the score",
                      overlap, other.size(), part));
    }
    return other;
  };
  const Corpus given_valid = read_given(sources.valid, "validation");
  const Corpus given_test = read_given(sources.test, "test");

  const auto encoder = Encoder::create(model.recipe, model.dictionary, backend);
  std::size_t given_files = 0;
  const auto encode = [&](const Corpus& given, std::span<const std::int64_t> own,
                          const char* part) {
    const auto tell = [&](std::string_view task, double done) {
      if (on_progress) on_progress(fmt::format("{} the {} rows", task, part), done);
    };
    const bool is_given = given.size() > 0;
    EncodedRows rows = is_given ? encoder->encode(given, tokenizer.forms(), all_rows(given), tell)
                                : encoder->encode(corpus, tokenizer.forms(), own, tell);
    data.reports[is_given ? ++given_files : 0].cut_rows += rows.count_cut();
    return rows;
  };
  data.train = encode({}, split.train, "training");
  require_words(data);
  data.valid = encode(given_valid, split.valid, "validation");
  data.test = encode(given_test, split.test, "test");
  data.fit_pca();
  for (ReadReport& report : data.reports) report.rest_is_read = recipe.ngrams.enabled;
  data.audit = findings.get();
  return data;
}

}  // namespace gatework
