#include "gatework/nlp/model.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "gatework/core/attribution.hpp"
#include "gatework/core/inference.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

NetworkSizes sizes_of(const ModelDescription& model) {
  NetworkSizes sizes = {.ngram_rows = std::ssize(model.dictionary.idf),
                        .classes = std::ssize(model.schema.classes),
                        .features = model.recipe.encoder ? model.dictionary.vector_width() : 0};
  for (const Vocabulary& vocabulary : model.dictionary.vocabularies) {
    sizes.vocabularies.push_back(std::max(vocabulary.size(), 1));  // a column may be all blank
  }
  return sizes;
}

// A word without a vector keeps its random start, or is zero if it could never learn.
void place_vectors(const WordVectors& vectors, std::span<const std::int32_t> word_of,
                   Parameter& table) {
  std::vector<float> values = table.values().download();
  if (!table.settings().trainable) std::ranges::fill(values, 0.0F);
  for (std::size_t entry = 0; entry < word_of.size(); ++entry) {
    if (word_of[entry] == Vocabulary::unknown) continue;
    std::ranges::copy(vectors.of(word_of[entry]), &values[entry * vectors.width]);
  }
  table.change().upload(values);
}

}  // namespace

Model::Model(std::shared_ptr<const ModelDescription> description, Backend& backend)
    : description_(std::move(description)), backend_(&backend) {
  forget_spellings();
  const Recipe& recipe = description_->recipe;
  if (recipe.learner) {
    learner_kind_ = recipe.learner->kind;
  } else {
    network_ = build_network(recipe, sizes_of(*description_), backend);
  }
}

Model Model::create(const TrainingData& data, Backend& backend) {
  Model model(std::make_shared<ModelDescription>(data.model), backend);
  if (!model.network_) return model;
  Parameters& parameters = model.network_->parameters();
  parameters.initialise(data.model.recipe.training.seed);
  for (std::size_t at = 0; data.pretrained && at < data.pretrained->word_of.size(); ++at) {
    place_vectors(data.pretrained->vectors, data.pretrained->word_of[at],
                  parameters[fmt::format("embedding{}.table", at + 1)]);
  }
  return model;
}

Model Model::sibling(Backend& backend) const {
  Model other(description_, backend);
  other.learner_ = learner_;
  other.learner_kind_ = learner_kind_;
  other.learner_weight_ = learner_weight_;
  if (!network_) return other;
  other.network_->parameters().share(network_->parameters());
  other.network_->set_calibration(network_->calibration());
  return other;
}

Task Model::task() const {
  const Dictionary& dictionary = description_->dictionary;
  return {description_->recipe.tfidf ? Input{.vocabulary = std::ssize(dictionary.idf), .bag = true}
                                     : Input{.features = dictionary.vector_width()},
          std::ssize(description_->schema.classes)};
}

Recipe Model::recipe() const {
  Recipe recipe = description_->recipe;
  if (recipe.learner) recipe.learner->kind = learner_kind_;
  return recipe;
}

Precision Model::precision() const {
  if (network_) return network_->precision();
  const auto& sentences = description_->dictionary.sentences;
  return sentences ? sentences->network->precision() : Precision::fp32;
}

Learning Model::train(const TrainingData& data, const TrainingOptions& options) {
  const Recipe& recipe = data.model.recipe;
  if (network_) {
    return {gatework::train(*network_, data.train.view(), data.valid.view(), recipe.training,
                            options.observer, options.checkpointing, options.ranks)};
  }
  LearnerSettings settings = *recipe.learner;
  settings.seed = recipe.training.seed;
  const Examples examples = data.train.view().front();
  const int threads = backend_->threads();
  Learning learning;
  if (settings.kind == LearnerKind::best) {
    learning.leaderboard = rank_learners(settings, task(), examples, threads, [&](double done) {
      if (options.observer.on_task) options.observer.on_task("cross-validating", done);
    });
    settings.kind = learning.leaderboard.front().kind;
  }
  learner_ = fit_learner(settings, task(), examples, threads);
  learner_kind_ = settings.kind;
  learner_weight_ = usual_vote_weight(settings.kind);
  if (recipe.training.calibrate && data.valid.size() > 0) {
    learner_weight_ =
        Calibration(vote_weights())
            .fitted(learner_->score(data.valid.view().front(), threads), {data.valid.labels})
            .weights()
            .front();
  }
  return learning;
}

void Model::forget_spellings() {
  tokenizer_ = std::make_unique<Tokenizer>(description_->recipe.reading_rules());
  encoder_ = Encoder::create(description_->recipe, description_->dictionary, backend_);
}

void Model::add(const Example& example) {
  constexpr std::int32_t most_forms = 500'000;  // bounds the memory of an endless stream
  const Vocabulary& forms = tokenizer_->forms();
  if (waiting_.size() == 0 &&
      (forms.size() > most_forms || forms.bytes() > std::size_t{32} * most_forms)) {
    forget_spellings();
  }
  waiting_.add(example, *tokenizer_, description_->schema.separate_columns);
}

bool Model::has_full_batch() const {
  std::size_t tokens = 0;
  for (const TokenRows& column : waiting_.columns) tokens += column.tokens.size();
  const bool is_slow = description_->recipe.encoder.has_value();
  return tokens >= 1 << 17 || waiting_.size() >= (is_slow ? 256 : 4096);
}

EncodedRows Model::take() {
  const Corpus corpus = std::exchange(waiting_, {});
  return encoder_->encode(corpus, tokenizer_->forms(), all_rows(corpus));
}

void Model::require_trained() const {
  if (!network_ && !learner_) throw Error("the model has not been trained yet");
}

Votes Model::logits(const EncodedRows& rows) {
  require_trained();
  const std::vector<Examples> inputs = rows.view();
  Votes votes = Calibration(vote_weights())
                    .combine(network_ ? votes_of(*network_, predict(*network_, inputs))
                                      : learner_->score(inputs.front(), backend_->threads()));
  if (votes.columns != 2) return votes;
  Votes differences;
  for (std::size_t at = 0; at < votes.logits.size(); at += 2) {
    differences.logits.push_back(votes.logits[at + 1] - votes.logits[at]);
  }
  return differences;
}

Reading Model::read_closely(const Example& example, std::span<const std::string_view> given) {
  add(example);
  Reading reading = {std::exchange(waiting_, {})};
  const Vocabulary& forms = tokenizer_->forms();
  for (std::size_t column = 0; column < reading.corpus.columns.size(); ++column) {
    reading.traces.push_back(encoder_->trace(reading.corpus, forms, column));
  }
  reading.rows = encoder_->encode(reading.corpus, forms, all_rows(reading.corpus));
  reading.spans.resize(reading.traces.size());
  for (std::size_t column = 0; column < given.size(); ++column) {
    std::vector<Span>& spans = reading.spans[description_->schema.separate_columns ? column : 0];
    for (const Range bytes : tokenizer_->locate(given[column])) spans.push_back({column, bytes});
  }
  for (std::size_t column = 0; column < reading.spans.size(); ++column) {
    reading.spans[column].resize(reading.corpus.columns[column].tokens.size());
  }
  return reading;
}

std::vector<float> Model::contrast(Index label, Index rival) const {
  const Index classes = std::ssize(description_->schema.classes);
  const Index columns = description_->recipe.logits(classes);
  std::vector<float> weights;
  for (const float vote : vote_weights()) {
    for (Index k = classes - columns; k < classes; ++k) {
      weights.push_back(
          vote * static_cast<float>(static_cast<int>(k == label) - static_cast<int>(k == rival)));
    }
  }
  return weights;
}

std::vector<std::vector<float>> Model::attribute(const Reading& reading, Index label, Index rival,
                                                 double& baseline) {
  const std::vector<float> weights = contrast(label, rival);
  const std::vector<Examples> inputs = reading.rows.view();
  Attribution found;
  if (network_) {
    found = integrate_gradients(*network_, inputs, 0, weights);
  } else {
    const ConstMatrix table = learner_->linear_weights();
    const auto effect_of = [&](Index row) {
      return std::inner_product(weights.begin(), weights.end(), table.row(row), 0.0F);
    };
    found = {.shares = {{}}, .baseline = effect_of(table.rows - 1)};
    for (std::size_t at = 0; at < inputs[0].tokens.size(); ++at) {
      found.shares[0].push_back(inputs[0].weights[at] * effect_of(inputs[0].tokens[at]));
    }
  }
  baseline = found.baseline;
  return encoder_->spread(reading.corpus, tokenizer_->forms(), reading.rows, found.shares);
}

std::vector<float> Model::vote_weights() const {
  return network_ ? network_->calibration().weights() : std::vector{learner_weight_};
}

Index Model::parameters() const {
  if (network_) return network_->parameters().count();
  return learner_ ? learner_->size() : 0;
}

}  // namespace gatework
