// Classic classifiers, on the host. Their Examples have one position of features each, or for the
// linear ones may be a bag. The settings that are not listed here are scikit-learn's defaults.
#pragma once

#include <array>
#include <memory>

#include "gatework/core/examples.hpp"
#include "gatework/core/safetensors.hpp"
#include "gatework/core/votes.hpp"

namespace gatework {

enum class LearnerKind : std::uint8_t {
  passive_aggressive_1,
  passive_aggressive_2,
  logistic,
  ridge,
  svm,
  naive_bayes,
  lda,
  qda,
  tree,
  random_forest,
  extra_trees,
  adaboost,
  gradient_boosting,
  neighbours,
  majority,
  best,  // of those from `logistic` on, by cross-validation
};

constexpr std::array<std::string_view, 16> learner_names = {"pa1",
                                                            "pa2",
                                                            "logistic",
                                                            "ridge",
                                                            "svm",
                                                            "naive_bayes",
                                                            "lda",
                                                            "qda",
                                                            "tree",
                                                            "random_forest",
                                                            "extra_trees",
                                                            "adaboost",
                                                            "gradient_boosting",
                                                            "neighbours",
                                                            "majority",
                                                            "best"};

constexpr std::string_view name_of(LearnerKind kind) {
  return learner_names[static_cast<int>(kind)];
}
constexpr bool is_linear(LearnerKind kind) { return kind <= LearnerKind::svm; }

struct LearnerSettings {
  LearnerKind kind = LearnerKind::best;
  // For the linear ones, which set each class against the rest.
  double c = 1;  // the larger, the closer they fit
  int epochs = 1000;
  // Passive-aggressive stops after five epochs that lower its mean loss by less than this; the
  // others, once no row is further than this from their condition for an optimum.
  double tolerance = 1e-3;
  bool shuffle = true;

  int trees = 100;  // in a forest, or rounds of boosting; AdaBoost takes half as many
  int neighbours = 5;
  int folds = 10;
  std::uint32_t seed = 1;
};

// What a learner is for.
struct Task {
  Input input;
  Index classes = 2;

  [[nodiscard]] Index width() const { return input.vocabulary + input.features; }
};

// It never changes, so threads may share it.
class Learner {
 public:
  virtual ~Learner() = default;

  // Of one voter. They are on the scale of logits, but not calibrated.
  [[nodiscard]] virtual Votes score(const Examples& examples, int threads) const = 0;
  // Of a linear one: [width + 1 x logits], with the intercept last. Otherwise none.
  [[nodiscard]] virtual ConstMatrix linear_weights() const { return {}; }
  // Of the numbers that it holds.
  [[nodiscard]] virtual Index size() const = 0;
  virtual void write(SafetensorsWriter& writer) const = 0;
};

// The result does not depend on the number of threads. The kind must not be `best`.
std::unique_ptr<Learner> fit_learner(const LearnerSettings& settings, const Task& task,
                                     const Examples& examples, int threads = 1);
std::unique_ptr<Learner> read_learner(const LearnerSettings& settings, const Task& task,
                                      const SafetensorsFile& file);
// What a learner's scores are multiplied by before any calibration.
float usual_vote_weight(LearnerKind kind);

struct Standing {
  LearnerKind kind = LearnerKind::majority;
  double accuracy = 0;   // over the held-out folds together
  double deviation = 0;  // among the folds
  double seconds = 0;    // of one thread, for a fold
};

// The candidates for `best` on stratified folds, the most accurate first. `on_progress` gets the
// share that is done, and may throw.
std::vector<Standing> rank_learners(const LearnerSettings& settings, const Task& task,
                                    const Examples& examples, int threads,
                                    const std::function<void(double)>& on_progress = {});

}  // namespace gatework
