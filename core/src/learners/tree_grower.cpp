#include "learners/tree_grower.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "learners/families.hpp"

namespace gatework {
namespace {

struct Split {
  double merit = -1;
  Index feature = -1;
  int last_lower_bin = 0;
  float threshold = 0;
};

// `Sums` is their number if the compiler is to know it, and otherwise 0.
template <int Sums>
class Grower {
 public:
  Grower(const BinnedRows& x, const TreeRules& rules, Random& random, std::size_t rows)
      : x_(x),
        rules_(rules),
        random_(random),
        features_(x.extents.size()),
        histogram_(BinnedRows::most_bins * (rules.sums + 1)),
        total_(rules.sums + 1),
        lower_(rules.sums + 1),
        spare_(rows) {
    std::iota(features_.begin(), features_.end(), 0);
  }

  GrownTree grow(std::span<TreeRow> all) {
    struct Pending {
      std::span<TreeRow> rows;
      int depth;
      Index parent;  // if this is its upper side
    };
    GrownTree tree;
    for (std::vector<Pending> stack = {{all, 0, -1}}; !stack.empty();) {
      const Pending next = stack.back();
      stack.pop_back();
      const Index node = std::ssize(tree.nodes);
      if (next.parent >= 0) tree.nodes[next.parent].skip = node - next.parent;
      const bool is_mixed = add_up(next.rows);
      const Split split = is_mixed && next.depth < rules_.depth ? best_split(next.rows) : Split{};
      if (split.feature < 0) {
        const Index largest = std::max_element(total_.begin(), total_.end() - 1) - total_.begin();
        tree.nodes.push_back({static_cast<float>(-1 - largest), 1});
        tree.leaves.push_back({node, next.rows});
        continue;
      }
      tree.nodes.push_back({static_cast<float>(split.feature), split.threshold});
      const std::size_t lower = divide(next.rows, split);
      stack.push_back({next.rows.subspan(lower), next.depth + 1, node});
      stack.push_back({next.rows.first(lower), next.depth + 1, -1});
    }
    return tree;
  }

 private:
  [[nodiscard]] Index sums() const { return Sums > 0 ? Sums : rules_.sums; }

  // Into `total_`, whose last entry is the weight. Returns whether there is anything to separate.
  bool add_up(std::span<const TreeRow> rows) {
    std::ranges::fill(total_, 0);
    if constexpr (Sums == 0) {
      for (const TreeRow& row : rows) total_[row.sum] += row.amount;
    } else {  // in registers, so that no sum waits for a store
      std::array<double, Sums> own = {};
      for (const TreeRow& row : rows) {
        for (int k = 0; k < Sums; ++k) own[k] += row.amount * static_cast<float>(row.sum == k);
      }
      std::ranges::copy(own, total_.begin());
    }
    if (sums() == 1) {
      for (const TreeRow& row : rows) total_.back() += row.weight;
      return rows.size() > 1;
    }
    total_.back() = std::reduce(total_.begin(), total_.end() - 1);
    return std::count(total_.begin(), total_.end() - 1, 0.0) < sums() - 1;
  }

  // A feature that is the same in all the rows does not count as tried.
  Split best_split(std::span<const TreeRow> rows) {
    Split best;
    const Index count = std::ssize(features_);
    Index wanted = rules_.features == 0 ? count : rules_.features;
    for (Index at = 0; at < count && wanted > 0; ++at) {
      if (rules_.features > 0) std::swap(features_[at], features_[at + random_.below(count - at)]);
      const int bins = count_bins(features_[at], rows);
      wanted -= bins > 1 ? 1 : 0;
      scan(features_[at], bins, best);
    }
    return best;
  }

  // Fills `histogram_`, and lists in `used_` the bins that are not empty. Most forks have few rows.
  int count_bins(Index feature, std::span<const TreeRow> rows) {
    const std::uint8_t* bin_of = x_.column(feature);
    double* histogram = histogram_.data();
    std::array<std::uint64_t, BinnedRows::most_bins / 64> occupied = {};
    const bool has_many = rows.size() > BinnedRows::most_bins;
    for (const TreeRow& row : rows) {
      const unsigned bin = bin_of[row.row];
      histogram[bin * (sums() + 1) + row.sum] += row.amount;
      histogram[bin * (sums() + 1) + sums()] += row.weight;
      if (!has_many) occupied[bin / 64] |= std::uint64_t{1} << bin % 64;
    }
    int count = 0;
    for (int bin = 0; has_many && bin < BinnedRows::most_bins; ++bin) {
      used_[count] = bin;
      count += histogram[bin * (sums() + 1) + sums()] > 0 ? 1 : 0;
    }
    for (int word = 0; word < std::ssize(occupied); ++word) {
      for (std::uint64_t bits = occupied[word]; bits != 0; bits &= bits - 1) {
        used_[count++] = 64 * word + std::countr_zero(bits);
      }
    }
    return count;
  }

  // Tries the gaps between the bins, and leaves the histogram empty.
  void scan(Index feature, int bins, Split& best) {
    const BinnedRows::Extent* extents = x_.extents[feature].data();
    const float drawn = rules_.random_thresholds ? random_.uniform(extents[used_[0]].lowest,
                                                                   extents[used_[bins - 1]].lowest)
                                                 : 0;
    std::array<double, Sums + 1> in_registers = {};
    double* lower = Sums > 0 ? in_registers.data() : lower_.data();
    std::fill_n(lower, sums() + 1, 0);
    const double* total = total_.data();
    double best_merit = best.merit;
    int best_gap = -1;
    for (int at = 0; at < bins; ++at) {
      double* own = &histogram_[used_[at] * (sums() + 1)];
      for (Index k = 0; k <= sums(); ++k) lower[k] += std::exchange(own[k], 0);
      if (at + 1 == bins) break;
      if (rules_.random_thresholds && (extents[used_[at]].lowest > drawn ||
                                       (extents[used_[at + 1]].lowest <= drawn && at + 2 < bins))) {
        continue;
      }
      const double merit = merit_of(lower, total);
      best_gap = merit > best_merit ? at : best_gap;
      best_merit = std::max(best_merit, merit);
    }
    if (best_gap < 0) return;
    const float from = extents[used_[best_gap]].highest;
    const float to = extents[used_[best_gap + 1]].lowest;
    const float threshold = rules_.random_thresholds ? std::max(from, drawn) : (from + to) / 2;
    best = {best_merit, feature, used_[best_gap], threshold < to ? threshold : from};
  }

  [[nodiscard]] double merit_of(const double* lower, const double* total) const {
    double below = 0;
    double above = 0;
    for (Index k = 0; k < sums(); ++k) {
      below += lower[k] * lower[k];
      above += (total[k] - lower[k]) * (total[k] - lower[k]);
    }
    const double weight_below = lower[sums()];
    const double weight_above = std::max(total[sums()] - weight_below, 1e-12 * weight_below);
    return (below * weight_above + above * weight_below) / (weight_below * weight_above);
  }

  // Keeps their order, and has no branch to mispredict. Returns the number on the lower side.
  std::size_t divide(std::span<TreeRow> rows, const Split& split) {
    const std::uint8_t* bin_of = x_.column(split.feature);
    TreeRow* lower = rows.data();
    TreeRow* upper = spare_.data();
    for (const TreeRow row : rows) {
      const int is_lower = bin_of[row.row] <= split.last_lower_bin ? 1 : 0;
      *lower = *upper = row;
      lower += is_lower;
      upper += 1 - is_lower;
    }
    std::copy(spare_.data(), upper, lower);
    return lower - rows.data();
  }

  const BinnedRows& x_;
  const TreeRules& rules_;
  Random& random_;
  std::vector<Index> features_;
  std::vector<double> histogram_;  // [bins x (sums + 1)]
  std::array<int, BinnedRows::most_bins + 1> used_ = {};
  std::vector<double> total_;
  std::vector<double> lower_;
  std::vector<TreeRow> spare_;
};

}  // namespace

BinnedRows::BinnedRows(ConstMatrix x, int threads)
    : rows(x.rows), bins(x.rows * x.columns), extents(x.columns) {
  for_each_task(x.columns, threads, [&](Index feature) {
    std::vector<std::pair<float, std::int32_t>> sorted(rows);
    for (std::int32_t row = 0; row < rows; ++row) sorted[row] = {x.row(row)[feature], row};
    std::ranges::sort(sorted, {}, &std::pair<float, std::int32_t>::first);
    std::vector<Extent>& own = extents[feature];
    for (Index at = 0; at < rows; ++at) {
      const float value = sorted[at].first;
      const bool is_due = at * most_bins >= std::ssize(own) * rows;
      if (own.empty() || (is_due && value > own.back().highest)) own.push_back({value, value});
      own.back().highest = value;
      bins[feature * rows + sorted[at].second] = own.size() - 1;
    }
  });
}

GrownTree grow_tree(const BinnedRows& x, std::span<TreeRow> rows, const TreeRules& rules,
                    Random& random) {
  if (rules.sums == 1) return Grower<1>(x, rules, random, rows.size()).grow(rows);
  if (rules.sums == 2) return Grower<2>(x, rules, random, rows.size()).grow(rows);
  return Grower<0>(x, rules, random, rows.size()).grow(rows);
}

}  // namespace gatework
