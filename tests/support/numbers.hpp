// Random test data, and comparisons that fail on NaN.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "gatework/core/examples.hpp"
#include "gatework/core/random.hpp"
#include "gatework/core/tensor.hpp"

namespace gatework::test {

inline std::vector<float> draw(Random& random, Index count, float limit = 1) {
  std::vector<float> values(count);
  for (float& value : values) value = random.uniform(-limit, limit);
  return values;
}

inline Tensor tensor_of(Backend& backend, const std::vector<float>& values, Index columns) {
  Tensor tensor(backend, std::ssize(values) / columns, columns);
  tensor.upload(values);
  return tensor;
}

// Golden files hold everything as floats.
inline std::vector<std::int32_t> integers(std::span<const float> values) {
  return {values.begin(), values.end()};
}

// The largest difference between elements. It is infinite for a NaN or for unequal sizes.
template <class Actual, class Expected>
double largest_error(const Actual& actual, const Expected& expected) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (actual.size() != expected.size()) return infinity;
  double largest = 0;
  for (std::size_t at = 0; at < actual.size(); ++at) {
    const double error = std::abs(static_cast<double>(actual[at]) - expected[at]);
    largest = std::isnan(error) ? infinity : std::max(largest, error);
  }
  return largest;
}

// The same, as a share of the largest expected value.
template <class Actual, class Expected>
double relative_error(const Actual& actual, const Expected& expected) {
  double scale = std::numeric_limits<float>::min();
  for (const double value : expected) scale = std::max(scale, std::abs(value));
  return largest_error(actual, expected) / scale;
}

// Examples that own their data: random tokens or features, and labels.
struct RandomExamples {
  std::vector<std::int64_t> offsets = {0};
  std::vector<std::int32_t> tokens;
  std::vector<float> features;
  std::vector<std::int32_t> labels;
  std::vector<std::int32_t> all;  // every example's number

  RandomExamples(Random& random, Input input, const std::vector<int>& lengths, int classes = 2) {
    for (const int length : lengths) {
      all.push_back(std::ssize(labels));
      offsets.push_back(offsets.back() + length);
      labels.push_back(random.below(classes));
    }
    features = draw(random, offsets.back() * input.features);
    tokens.resize(input.vocabulary > 0 ? offsets.back() : 0);
    for (std::int32_t& token : tokens) token = random.below(input.vocabulary);
  }

  operator Examples() const { return {offsets, tokens, features, labels}; }
  operator Dataset() const { return view = *this; }

  mutable Examples view;
};

// From 0 to `longest`.
inline std::vector<int> draw_lengths(Random& random, int count, int longest) {
  std::vector<int> lengths(count);
  for (int& length : lengths) length = random.below(longest + 1);
  return lengths;
}

}  // namespace gatework::test
