#include "gatework/core/attribution.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <ranges>

#include "gatework/core/layers/embedding.hpp"

namespace gatework {
namespace {

// A point of the path.
struct Point {
  double scale = 0;
  double score = 0;
  std::vector<float> slopes;  // x . dF/dx of each token, the inputs' end to end
  double slope = 0;           // their sum, which is dF/da
};

// Copies of one example of one input, in which every position has a token of its own. Each then has
// its own row of the embedding's output, to be scaled, and its own gradient.
struct Copies {
  Copies(const Examples& source, Index example, bool is_bag, Index count) {
    for (Index copy = 0; copy < count; ++copy) {
      for (Index at = source.offsets[example]; at < source.offsets[example + 1]; ++at) {
        tokens.push_back(is_bag ? source.tokens[at] : lexicon.add(source.pieces_at(at)));
        if (is_bag) weights.push_back(source.weights[at]);
      }
      offsets.push_back(std::ssize(tokens));
    }
    view = {.offsets = offsets,
            .tokens = tokens,
            .lexicon = is_bag ? nullptr : &lexicon,
            .weights = weights};
  }

  Lexicon lexicon;
  std::vector<std::int64_t> offsets = {0};
  std::vector<std::int32_t> tokens;
  std::vector<float> weights;
  Examples view;
  Index embedding = 0;   // its place among the layers
  std::vector<float> x;  // [tokens x width]; in a bag, what each adds to the sum
};

class Path {
 public:
  Path(Network& network, Dataset examples, Index example, std::span<const float> weights)
      : network_(network), weights_(weights), d_output_(network.backend()) {
    const std::int32_t chosen = example;
    network.load(examples, {&chosen, 1});
    at_once_ = std::clamp<Index>(16'384 / (network.positions() + 1), 1, 8);
    const std::vector<LayerSummary> layers = network.summary();
    for (Index at = 0; at < std::ssize(layers); ++at) {
      if (!layers[at].sources.empty()) continue;
      const Input input = network.batch(layers[at].input).input();
      if (input.features > 0) throw Error("integrated gradients need a network that reads tokens");
      Copies& copies =
          inputs_.emplace_back(examples.inputs()[layers[at].input], example, input.bag, at_once_);
      copies.embedding = at;
      look_up(layers[at].as<Embedding>()->table(), copies);
      views_.push_back(copies.view);
    }
  }

  void add_points(std::span<const double> scales, std::vector<Point>& points) {
    for (const auto some : scales | std::views::chunk(at_once_)) run(some, points);
    std::ranges::sort(points, {}, &Point::scale);
  }

  // From the inputs' tokens end to end to a list for each input.
  [[nodiscard]] std::vector<std::vector<float>> divide(const std::vector<double>& all) const {
    std::vector<std::vector<float>> lists;
    auto next = all.begin();
    for (const Copies& copies : inputs_) {
      lists.emplace_back(next, next + copies.offsets[1]);
      next += copies.offsets[1];
    }
    return lists;
  }

 private:
  void look_up(const Parameter& table, Copies& copies) {
    Backend& backend = network_.backend();
    const Index length = copies.offsets[1];
    std::vector<std::int32_t> rows;
    std::vector<Index> owners;
    for (Index at = 0; at < length; ++at) {
      rows.append_range(copies.view.pieces_at(at));
      owners.resize(rows.size(), at);
    }
    const Index width = table.values().columns();
    Tensor gathered(backend, std::ssize(rows), width);
    Buffer list(backend);
    backend.gather_rows(table.values().view(), upload(backend, rows, list), gathered.view());
    const std::vector<float> values = gathered.download();
    copies.x.resize(length * width);
    for (std::size_t at = 0; at < values.size(); ++at) {
      const Index owner = owners[at / width];
      copies.x[owner * width + at % width] +=
          values[at] * (copies.weights.empty() ? 1 : copies.weights[owner]);
    }
  }

  void run(std::span<const double> scales, std::vector<Point>& points) {
    Backend& backend = network_.backend();
    const Index count = std::ssize(scales);
    network_.load(views_, numbers_below(count));
    const auto scale_embeddings = [&](Index layer, Matrix y) {
      if (!std::ranges::contains(inputs_, layer, &Copies::embedding)) return;
      for (Index copy = 0; copy < count; ++copy) {
        const Matrix own = y.row_range(copy * y.rows / count, y.rows / count);
        backend.add_scaled(own, static_cast<float>(scales[copy] - 1), own);
      }
    };
    const auto outputs = download(backend, network_.forward({.probing = true}, scale_embeddings));
    const Index width = std::ssize(weights_);
    backend.upload({weights_.data(), count, width, 0}, d_output_.resize(count, width));
    network_.backward(d_output_.view());
    for (Index copy = 0; copy < count; ++copy) {
      Point& point = points.emplace_back(
          Point{scales[copy],
                std::inner_product(weights_.begin(), weights_.end(), &outputs[copy * width], 0.0)});
      for (const Copies& copies : inputs_) add_slopes(copies, copy, point);
    }
  }

  void add_slopes(const Copies& copies, Index copy, Point& point) {
    const Index length = copies.offsets[1];
    const Index rows = copies.view.lexicon ? length : 1;
    const ConstMatrix all = network_.gradient_at(copies.embedding);
    const std::vector<float> dx = download(network_.backend(), all.row_range(copy * rows, rows));
    for (Index at = 0; at < length; ++at) {
      const float* x = &copies.x[at * all.columns];
      point.slopes.push_back(
          std::transform_reduce(x, x + all.columns, &dx[at % rows * all.columns], 0.0F));
      point.slope += point.slopes.back();
    }
  }

  Network& network_;
  std::span<const float> weights_;
  Tensor d_output_;
  Index at_once_ = 1;
  std::deque<Copies> inputs_;
  std::vector<Examples> views_;
};

// The trapezium rule's error on an interval is known, since the score is at both its ends. Returns
// the middles of the worst, or none if all is well.
std::vector<double> where_to_refine(std::span<const Point> points) {
  std::vector<std::pair<double, double>> gaps;
  double net_error = 0;
  double all_errors = 0;
  double travelled = 0;
  for (std::size_t at = 1; at < points.size(); ++at) {
    const Point& from = points[at - 1];
    const Point& to = points[at];
    const double error =
        (to.scale - from.scale) * (from.slope + to.slope) / 2 - (to.score - from.score);
    gaps.emplace_back(std::abs(error), std::midpoint(from.scale, to.scale));
    net_error += error;
    all_errors += std::abs(error);
    travelled += std::abs(to.score - from.score);
  }
  constexpr double rounding = 2e-6;
  const double change = std::abs(points.back().score - points.front().score);
  // Errors that cancel by chance would leave the sum right and the shares wrong.
  const bool is_rough = std::abs(net_error) > 0.005 * change + rounding ||
                        all_errors > 0.05 * travelled + rounding * points.size();
  std::vector<double> middles;
  if (!is_rough) return middles;
  std::ranges::sort(gaps, std::greater());
  for (const auto& gap : std::span(gaps).first(4)) middles.push_back(gap.second);
  return middles;
}

}  // namespace

Attribution integrate_gradients(Network& network, Dataset examples, Index example,
                                std::span<const float> weights) {
  constexpr std::size_t most_points = 256;
  Path path(network, examples, example, weights);
  std::vector<Point> points;
  std::vector<double> next = {0, 0.0625, 0.125, 0.25, 0.375, 0.5, 0.75, 1};
  for (; !next.empty() && points.size() < most_points; next = where_to_refine(points)) {
    path.add_points(next, points);
  }
  std::vector<double> shares(points.front().slopes.size());
  for (std::size_t at = 1; at < points.size(); ++at) {
    const double half_width = (points[at].scale - points[at - 1].scale) / 2;
    for (std::size_t token = 0; token < shares.size(); ++token) {
      shares[token] += half_width * (points[at - 1].slopes[token] + points[at].slopes[token]);
    }
  }
  return {path.divide(shares), points.front().score, points.back().score};
}

}  // namespace gatework
