#include "gatework/nlp/scorer.hpp"

#include <algorithm>
#include <numeric>

#include "gatework/core/inference.hpp"

namespace gatework {
namespace {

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

class NetworkScorer final : public Scorer {
 public:
  explicit NetworkScorer(std::unique_ptr<Network> network) : network_(std::move(network)) {}

  [[nodiscard]] std::unique_ptr<Scorer> replica(Backend& backend) const override {
    return std::make_unique<NetworkScorer>(network_->replica(backend));
  }
  [[nodiscard]] const Calibration& calibration() const override { return network_->calibration(); }
  [[nodiscard]] Index parameters() const override { return network_->parameters().count(); }
  [[nodiscard]] const Network* network() const override { return network_.get(); }
  [[nodiscard]] Network* network() override { return network_.get(); }
  void write(SafetensorsWriter& writer) const override { network_->write(writer); }
  void read(const SafetensorsFile& file) override { network_->read(file); }

  void initialise(const TrainingData& data) override {
    network_->parameters().initialise(data.model.recipe.training.seed);
    if (!data.pretrained) return;
    for (const LayerSummary& layer : network_->summary()) {
      const auto* embedding = layer.as<Embedding>();
      if (embedding == nullptr || layer.input >= std::ssize(data.pretrained->word_of)) continue;
      place_vectors(data.pretrained->vectors, data.pretrained->word_of[layer.input],
                    embedding->table());
    }
  }

  Learning train(const TrainingData& data, const TrainingOptions& options) override {
    return {gatework::train(*network_, data.train.view(), data.valid.view(),
                            data.model.recipe.training, options.observer, options.checkpointing,
                            options.ranks)};
  }
  Votes votes(Dataset inputs) override { return votes_of(*network_, predict(*network_, inputs)); }
  Attribution attribute(Dataset inputs, std::span<const float> weights) override {
    return integrate_gradients(*network_, inputs, 0, weights);
  }

 private:
  std::unique_ptr<Network> network_;
};

class LearnerScorer final : public Scorer {
 public:
  LearnerScorer(LearnerSettings settings, Task task, int threads)
      : settings_(settings), task_(task), threads_(threads) {}

  [[nodiscard]] std::unique_ptr<Scorer> replica(Backend& backend) const override {
    auto other = std::make_unique<LearnerScorer>(*this);
    other->threads_ = backend.threads();
    return other;
  }
  [[nodiscard]] const Calibration& calibration() const override { return calibration_; }
  [[nodiscard]] Index parameters() const override { return learner_ ? learner_->size() : 0; }

  void write(SafetensorsWriter& writer) const override {
    trained().write(writer);
    calibration_.write(writer, "vote_weights");
  }
  void read(const SafetensorsFile& file) override {
    calibration_ = Calibration::read(file, "vote_weights", 1);
    learner_ = read_learner(settings_, task_, file);
  }

  Learning train(const TrainingData& data, const TrainingOptions& options) override {
    const TrainingSettings& training = data.model.recipe.training;
    LearnerSettings settings = settings_;
    settings.seed = training.seed;
    const Examples examples = data.train.view().front();
    Learning learning;
    if (settings.kind == LearnerKind::best) {
      learning.leaderboard = rank_learners(settings, task_, examples, threads_, [&](double done) {
        if (options.observer.on_task) options.observer.on_task("cross-validating", done);
      });
      settings.kind = learning.leaderboard.front().kind;
    }
    learner_ = fit_learner(settings, task_, examples, threads_);
    calibration_ = Calibration({usual_vote_weight(settings.kind)});
    if (training.calibrate && data.valid.size() > 0) {
      calibration_ = calibration_.fitted(votes(data.valid.view()), {data.valid.labels});
    }
    return learning;
  }

  Votes votes(Dataset inputs) override { return trained().score(inputs.inputs()[0], threads_); }

  // Only a linear learner reads tokens. Its last row is the intercept.
  Attribution attribute(Dataset inputs, std::span<const float> weights) override {
    const ConstMatrix table = trained().linear_weights();
    const auto effect_of = [&](Index row) {
      return std::inner_product(weights.begin(), weights.end(), table.row(row), 0.0F);
    };
    const Examples& bag = inputs.inputs()[0];
    Attribution found = {.shares = {{}}, .baseline = effect_of(table.rows - 1)};
    for (std::size_t at = 0; at < bag.tokens.size(); ++at) {
      found.shares[0].push_back(bag.weights[at] * effect_of(bag.tokens[at]));
    }
    return found;
  }

 private:
  [[nodiscard]] const Learner& trained() const {
    if (!learner_) throw Error("the model has not been trained yet");
    return *learner_;
  }

  LearnerSettings settings_;
  Task task_;
  int threads_;
  std::shared_ptr<const Learner> learner_;
  Calibration calibration_;
};

}  // namespace

std::unique_ptr<Scorer> Scorer::create(const ModelDescription& model, Backend& backend) {
  const std::vector<Input> inputs = model.featurizer->inputs();
  const Index classes = std::ssize(model.schema.classes);
  if (const auto* settings = model.recipe.find<LearnerSettings>()) {
    return std::make_unique<LearnerScorer>(*settings, Task{inputs[0], classes}, backend.threads());
  }
  return std::make_unique<NetworkScorer>(build_network(model.recipe, inputs, backend, classes));
}

}  // namespace gatework
