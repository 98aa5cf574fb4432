#include "gatework/core/layer_timing.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>

#include "gatework/core/layers/recurrent.hpp"
#include "gatework/kernels/maths/all_cells.hpp"

namespace gatework {

Index LayerShape::tokens() const {
  return std::accumulate(lengths.begin(), lengths.end(), Index{0});
}

double LayerShape::operations() const {
  return 12.0 * maths::layout_of(cell).gates * hidden * hidden * tokens();
}

bool LayerShape::is_ragged() const {
  return std::ranges::adjacent_find(lengths, std::not_equal_to()) != lengths.end();
}

std::vector<int> ragged_lengths(int count, int mean) {
  constexpr double spread = 0.7;  // of the length's logarithm
  Random random(1);
  std::vector<double> weights(count);
  for (double& weight : weights) weight = std::exp(spread * random.normal());
  const double scale = 1.0 * mean * count / std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<int> lengths(count);
  std::ranges::transform(weights, lengths.begin(), [scale](double weight) {
    return std::max(1.0, std::round(weight * scale));
  });
  return lengths;
}

LayerTrial::LayerTrial(Backend& backend, const LayerShape& shape)
    : network_(backend, {.features = shape.hidden}), d_output_(backend) {
  // Asks the device for as much as a run will, so that too large a shape is refused at once.
  Tensor(backend).resize(shape.tokens(), Index{12} * shape.hidden);
  network_.add(recurrent_layer(shape.cell, {.hidden = shape.hidden, .all_steps = true}));
  network_.parameters().initialise(1);
  for (const int length : shape.lengths) offsets_.push_back(offsets_.back() + length);
  features_ = Random(2).uniforms(shape.tokens() * shape.hidden);
  host_output_.resize(features_.size());
  d_output_.resize(shape.tokens(), shape.hidden);
  d_output_.upload(features_);
  load();
}

void LayerTrial::load() { network_.load_all(Examples{.offsets = offsets_, .features = features_}); }

void LayerTrial::run() {
  // As after an optimiser's step, so that the time includes packing the weights again.
  for (Parameter& parameter : network_.parameters()) parameter.change();
  output_ = network_.forward({.training = true});
  d_features_ = network_.backward(d_output_.view());
}

void LayerTrial::run_with_transfers() {
  load();
  run();
  network_.backend().download(
      output_, {host_output_.data(), output_.rows, output_.columns, output_.columns});
}

std::vector<std::vector<float>> LayerTrial::results() {
  network_.parameters().clear_gradients();
  run_with_transfers();
  std::vector<std::vector<float>> all = {host_output_};
  all.push_back(download(network_.backend(), d_features_));
  for (Parameter& parameter : network_.parameters()) all.push_back(parameter.gradient().download());
  return all;
}

double LayerTrial::seconds(bool with_transfers, double budget) {
  std::vector<double> times;
  double spent = 0;
  while (times.empty() || spent + times.back() < budget) {
    network_.backend().synchronise();
    const auto start = std::chrono::steady_clock::now();
    with_transfers ? run_with_transfers() : run();
    network_.backend().synchronise();
    times.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    spent += times.back();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace gatework
