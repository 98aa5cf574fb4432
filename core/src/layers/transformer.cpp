// Each block does:   x = norm(x + mix(attention(x)))      x = norm(x + narrow(gelu(widen(x))))
#include "gatework/core/transformer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "gatework/kernels/error.hpp"
#include "gatework/kernels/profiler.hpp"

namespace gatework {
namespace {

void scale_to_unit_length(Matrix vectors) {
  for (Index row = 0; row < vectors.rows; ++row) {
    const std::span vector(vectors.row(row), vectors.columns);
    const double length =
        std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0));
    for (float& value : vector) value /= std::max(length, 1e-12);
  }
}

}  // namespace

TransformerWeights::Linear::Linear(Backend& backend, std::span<const float> transposed,
                                   std::span<const float> biases)
    : weights(backend, std::ssize(transposed) / std::ssize(biases), std::ssize(biases)),
      bias(tensor_of(backend, biases, 1, std::ssize(biases))),
      packed(std::make_unique<PackedCopy>(PackedCopy{Buffer(backend)})) {
  const Index inputs = weights.rows();
  constexpr Index strip = 16;  // a cache line of each of the rows that are read
  std::vector<float> rows(strip * weights.columns());
  for (Index first = 0; first < inputs; first += strip) {
    const Matrix part = {rows.data(), std::min(strip, inputs - first), weights.columns(),
                         weights.columns()};
    for (Index column = 0; column < part.columns; ++column) {
      for (Index row = 0; row < part.rows; ++row) {
        part.row(row)[column] = transposed[column * inputs + first + row];
      }
    }
    backend.upload(part, weights.view().row_range(first, part.rows));
  }
  // The first product packs the weights, after which they are only read.
  Tensor x(backend, 1, inputs);
  Tensor y(backend);
  backend.zero(x.view());
  apply(backend, x.view(), y);
}

void TransformerWeights::Linear::apply(Backend& backend, ConstMatrix x, Tensor& y) const {
  backend.project(x, {weights.view(), packed.get()}, bias.view().data,
                  y.resize(x.rows, weights.columns()));
}

TransformerWeights::Norm::Norm(Backend& backend, std::span<const float> scales,
                               std::span<const float> shifts)
    : scale(tensor_of(backend, scales, 1, std::ssize(scales))),
      shift(tensor_of(backend, shifts, 1, std::ssize(shifts))) {}

Index TransformerWeights::output_width() const {
  Index width = tokens.columns();
  for (const Finish& finish : finishes) {
    if (finish.linear) width = finish.linear->weights.columns();
  }
  return width;
}

Transformer::Transformer(std::shared_ptr<const TransformerWeights> weights, Backend& backend)
    : weights_(std::move(weights)),
      backend_(backend),
      device_lists_(backend),
      x_(backend),
      queries_(backend),
      keys_(backend),
      values_(backend),
      attended_(backend),
      wide_(backend),
      change_(backend) {}

void Transformer::encode(const Examples& examples, std::span<float> vectors,
                         const std::function<void(double)>& on_progress) {
  const PrecisionScope scope(backend_, weights_->precision);
  // On a CPU, so few that a batch's values stay in the last cache. Eigen's sums depend on the size.
  const int shares = backend_.schedule(1) == Schedule::fused ? backend_.threads() : 2;
  const Index budget = backend_.device() == Device::cpu ? 384 * shares : 16'384;
  const Index width = weights_->output_width();
  const std::span<const std::int64_t> offsets = examples.offsets;
  for (Range chosen; chosen.end < examples.size();) {
    chosen.begin = chosen.end++;
    while (chosen.end < examples.size() &&
           offsets[chosen.end + 1] - offsets[chosen.begin] <= budget) {
      ++chosen.end;
    }
    embed(examples, chosen);
    for (const TransformerWeights::Block& block : weights_->blocks) {
      run_block(block, !weights_->pooling && &block == &weights_->blocks.back());
    }
    finish({&vectors[chosen.begin * width], chosen.size(), width, width});
    if (on_progress) on_progress(1.0 * offsets[chosen.end] / offsets.back());
  }
}

void Transformer::embed(const Examples& examples, Range chosen) {
  const Index first = examples.offsets[chosen.begin];
  const Index count = examples.offsets[chosen.end] - first;
  const auto tokens = examples.tokens.subspan(first, count);
  attention_ = {.sequences = chosen.size(), .heads = weights_->heads};
  lists_.assign(tokens.begin(), tokens.end());
  for (Index example = chosen.begin; example < chosen.end; ++example) {
    const Index length = examples.length(example);
    if (length < 1 || length > weights_->positions.rows()) {
      throw Error(fmt::format("the encoder reads from 1 to {} tokens, and a sequence has {}",
                              weights_->positions.rows(), length));
    }
    for (Index position = 0; position < length; ++position) lists_.push_back(position);
    attention_.longest = std::max(attention_.longest, length);
  }
  if (std::ranges::min(tokens) < 0 || std::ranges::max(tokens) >= weights_->tokens.rows()) {
    throw Error("a token is outside the encoder's vocabulary");
  }
  for (Index at = chosen.begin; at <= chosen.end; ++at)
    lists_.push_back(examples.offsets[at] - first);
  const std::int32_t* lists = upload(backend_, lists_, device_lists_);
  attention_.offsets = lists + 2 * count;

  const Index width = weights_->tokens.columns();
  backend_.gather_rows(weights_->tokens.view(), lists, x_.resize(count, width));
  backend_.gather_rows(weights_->positions.view(), lists + count, change_.resize(count, width));
  normalise(weights_->embedding_norm, change_);
}

// Where only the first position is wanted, the others are needed just as keys and values.
void Transformer::run_block(const TransformerWeights::Block& block, bool first_only) {
  apply(block.key, x_, keys_);
  apply(block.value, x_, values_);
  if (first_only) {
    backend_.gather_rows(x_.view(), attention_.offsets,
                         change_.resize(attention_.sequences, x_.columns()));
    std::swap(x_, change_);
  }
  apply(block.query, x_, queries_);
  attention_.one_query = first_only;
  attention_.queries = queries_.view();
  attention_.keys = keys_.view();
  attention_.values = values_.view();
  attention_.output = attended_.resize(x_.rows(), x_.columns());
  backend_.attend(attention_);
  apply(block.mix, attended_, change_);
  normalise(block.attention_norm, change_);

  apply(block.widen, x_, wide_);
  backend_.gelu(wide_.view());
  apply(block.narrow, wide_, change_);
  normalise(block.output_norm, change_);
}

void Transformer::finish(Matrix vectors) {
  if (weights_->pooling) {
    backend_.pool({*weights_->pooling, attention_.offsets, x_.view()},
                  change_.resize(attention_.sequences, x_.columns()));
    std::swap(x_, change_);
  }
  for (const TransformerWeights::Finish& step : weights_->finishes) {
    if (step.linear) {
      apply(*step.linear, x_, change_);
      std::swap(x_, change_);
      if (step.activation) backend_.activate(*step.activation, x_.view(), x_.view());
    } else {
      std::vector<float> values = x_.download();
      scale_to_unit_length({values.data(), x_.rows(), x_.columns(), x_.columns()});
      x_.upload(values);
    }
  }
  backend_.download(x_.view(), vectors);
}

void Transformer::apply(const TransformerWeights::Linear& linear, const Tensor& x, Tensor& y) {
  linear.apply(backend_, x.view(), y);
  operations_ += product_operations(x.rows(), linear.weights.view());
}

void Transformer::normalise(const TransformerWeights::Norm& norm, const Tensor& residual) {
  backend_.normalise({x_.view(), residual.view(), norm.scale.view().data, norm.shift.view().data,
                      weights_->epsilon, x_.view()});
}

}  // namespace gatework
