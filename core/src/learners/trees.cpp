// Learners that are a list of trees, in which the leaf that a row reaches adds to one class's
// score.
#include <algorithm>
#include <cmath>

#include "gatework/kernels/error.hpp"
#include "learners/families.hpp"
#include "learners/tree_grower.hpp"

namespace gatework {
namespace {

using Tree = std::vector<TreeNode>;

class Trees final : public Learner {
 public:
  // `nodes` is the trees end to end.
  Trees(LearnerKind kind, const Task& task, Tree nodes)
      : counts_votes_(kind <= LearnerKind::extra_trees), task_(task), nodes_(std::move(nodes)) {
    Index open = 0;
    for (Index at = 0; at < std::ssize(nodes_); ++at) {
      if (open == 0) roots_.push_back(at);
      open = std::max<Index>(open, 1) + (nodes_[at].is_leaf() ? -1 : 1);
    }
  }

  [[nodiscard]] Votes score(const Examples& examples, int threads) const override {
    const ConstMatrix x = rows_of(examples, task_);
    std::vector<double> scores(x.rows * task_.classes);
    // Many rows go through each tree while it is in the cache.
    for_each_block(x.rows, std::max<Index>(256, x.rows / threads + 1), threads, [&](Range rows) {
      for (const Index root : roots_) {
        for (Index row = rows.begin; row < rows.end; ++row) {
          const TreeNode& leaf = leaf_for(&nodes_[root], x.row(row));
          scores[row * task_.classes + leaf.output()] += leaf.value;
        }
      }
    });
    if (counts_votes_) std::ranges::transform(scores, scores.begin(), log_of_votes);
    return votes_from(scores, task_.classes);
  }

  [[nodiscard]] Index size() const override { return 3 * std::ssize(nodes_); }

  void write(SafetensorsWriter& writer) const override {
    std::vector<float> numbers;
    numbers.reserve(size());
    for (const TreeNode& node : nodes_) {
      numbers.insert(numbers.end(), {node.feature, node.value, node.skip});
    }
    writer.add_array("trees.nodes", {std::ssize(nodes_), 3}, std::move(numbers));
  }

 private:
  bool counts_votes_;
  Task task_;
  Tree nodes_;
  std::vector<Index> roots_;
};

TreeNode leaf_of(Index output, double value) {
  return {static_cast<float>(-1 - output), static_cast<float>(value)};
}

std::vector<TreeRow> rows_with(const Fit& job, std::span<const float> weights) {
  std::vector<TreeRow> rows;
  for (std::int32_t row = 0; row < std::ssize(weights); ++row) {
    if (weights[row] > 0)
      rows.push_back({row, job.examples.labels[row], weights[row], weights[row]});
  }
  return rows;
}

// A single tree tries every feature. A random forest draws its rows with replacement, and extra
// trees draw their thresholds.
std::vector<Tree> grow_forest(const Fit& job, const BinnedRows& x) {
  const LearnerKind kind = job.settings.kind;
  const bool is_single = kind == LearnerKind::tree;
  const TreeRules rules = {
      .sums = job.task.classes,
      .features = is_single ? 0 : static_cast<Index>(std::sqrt(job.task.width())),
      .random_thresholds = kind == LearnerKind::extra_trees};
  std::vector<Tree> trees(is_single ? 1 : job.settings.trees);
  for_each_task(std::ssize(trees), job.threads, [&](Index at) {
    Random random(job.settings.seed, Random::Use::batches, at);
    const bool draws_rows = kind == LearnerKind::random_forest;
    std::vector<float> weights(x.rows, draws_rows ? 0 : 1);
    for (Index draw = 0; draws_rows && draw < x.rows; ++draw) ++weights[random.below(x.rows)];
    std::vector<TreeRow> rows = rows_with(job, weights);
    trees[at] = grow_tree(x, rows, rules, random).nodes;
  });
  return trees;
}

// SAMME (Zhu, Zou, Rosset and Hastie, 2009), on trees of one fork.
std::vector<Tree> grow_adaboost(const Fit& job, const BinnedRows& x) {
  const Index classes = job.task.classes;
  Random random(job.settings.seed);
  std::vector<float> weights(x.rows, 1);
  std::vector<Tree> trees;
  while (std::ssize(trees) < divide_up(job.settings.trees, 2)) {
    std::vector<TreeRow> rows = rows_with(job, weights);
    GrownTree tree = grow_tree(x, rows, {.sums = classes, .depth = 1}, random);
    const auto for_each_row = [&](auto use) {
      for (const GrownTree::Leaf& leaf : tree.leaves) {
        for (const TreeRow& row : leaf.rows) use(row, row.sum == tree.nodes[leaf.node].output());
      }
    };
    double right = 0;
    double wrong = 0;
    for_each_row(
        [&](const TreeRow& row, bool is_right) { (is_right ? right : wrong) += row.weight; });
    const double odds = (classes - 1) * right / std::max(wrong, 1e-10 * right);
    for (const auto& leaf : tree.leaves)
      tree.nodes[leaf.node].value = std::log(std::max(odds, 1.0));
    trees.push_back(tree.nodes);
    if (odds <= 1 || wrong == 0) break;
    const double scale = x.rows / (right + wrong * odds);
    for_each_row([&](const TreeRow& row, bool is_right) {
      weights[row.row] *= is_right ? scale : scale * odds;
    });
  }
  return trees;
}

// A tree of depth 3 for the gradient of the log loss, with a tenth of a Newton step in each leaf.
Tree grow_correction(const Fit& job, const BinnedRows& x, Index k, std::span<const double> chances,
                     std::span<double> scores) {
  const Index classes = job.task.classes;
  std::vector<TreeRow> rows(x.rows);
  for (std::int32_t row = 0; row < x.rows; ++row) {
    const double truth = job.examples.labels[row] == k ? 1 : 0;
    rows[row] = {row, 0, static_cast<float>(truth - chances[row * classes + k]), 1};
  }
  Random random(job.settings.seed);
  GrownTree tree = grow_tree(x, rows, {.depth = 3}, random);
  const double pace = classes == 2 ? 0.1 : 0.1 * (classes - 1) / classes;
  for (const GrownTree::Leaf& leaf : tree.leaves) {
    double slope = 0;
    double curvature = 1e-12;
    for (const TreeRow& row : leaf.rows) {
      slope += row.amount;
      curvature += std::abs(row.amount) * (1.0 - std::abs(row.amount));
    }
    tree.nodes[leaf.node] = leaf_of(k, pace * slope / curvature);
    for (const TreeRow& row : leaf.rows)
      scores[row.row * classes + k] += tree.nodes[leaf.node].value;
  }
  return tree.nodes;
}

// Friedman's, 2001. Of two classes, only the second is corrected.
std::vector<Tree> grow_gradient_boosting(const Fit& job, const BinnedRows& x) {
  const Index classes = job.task.classes;
  const Index logits = logits_for(classes);
  const std::vector<double> priors = log_priors(job);
  std::vector<Tree> trees;
  trees.reserve(classes);
  for (Index k = 0; k < classes; ++k) trees.push_back({leaf_of(k, priors[k])});
  std::vector<double> scores(x.rows * classes);
  for (std::size_t at = 0; at < scores.size(); ++at) scores[at] = priors[at % classes];
  for (int round = 0; round < job.settings.trees; ++round) {
    const std::vector<float> found = Calibration().probabilities(votes_from(scores, classes));
    const std::vector<double> chances(found.begin(), found.end());
    trees.resize(trees.size() + logits);
    for_each_task(logits, job.threads, [&](Index at) {
      trees.end()[at - logits] = grow_correction(job, x, at + classes - logits, chances, scores);
    });
  }
  return trees;
}

}  // namespace

std::unique_ptr<Learner> fit_trees(const Fit& job) {
  const LearnerKind kind = job.settings.kind;
  if (job.examples.size() > 8'000'000) {  // a float could not hold the distance between nodes
    throw Error("trees learn from at most 8,000,000 rows; choose another learner");
  }
  const BinnedRows x(rows_of(job.examples, job.task), job.threads);
  const auto grow = kind == LearnerKind::adaboost            ? grow_adaboost
                    : kind == LearnerKind::gradient_boosting ? grow_gradient_boosting
                                                             : grow_forest;
  const std::vector<Tree> trees = grow(job, x);
  Tree nodes;
  nodes.reserve(trees.size() * trees.back().size() * 5 / 4);
  for (const Tree& tree : trees) nodes.insert(nodes.end(), tree.begin(), tree.end());
  return std::make_unique<Trees>(kind, job.task, std::move(nodes));
}

std::unique_ptr<Learner> read_trees(LearnerKind kind, const Task& task,
                                    const SafetensorsFile& file) {
  const std::span<const float> numbers = file.floats("trees.nodes");
  Tree nodes(numbers.size() / 3);
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    const TreeNode node = nodes[at] = {numbers[3 * at], numbers[3 * at + 1], numbers[3 * at + 2]};
    const bool is_sound = node.is_leaf() ? node.feature >= -task.classes
                                         : node.feature < task.width() && node.skip >= 1 &&
                                               static_cast<double>(at) + node.skip <
                                                   static_cast<double>(nodes.size());
    if (!is_sound) file.fail("a node of its trees leads nowhere");
  }
  return std::make_unique<Trees>(kind, task, std::move(nodes));
}

}  // namespace gatework
