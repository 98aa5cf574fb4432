// The steps of a transformer that are not matrix products or normalisation.
#pragma once

#include "gatework/kernels/maths/row.hpp"
#include "gatework/kernels/transformer_operations.hpp"

namespace gatework::maths {

using std::exp;

// x times the normal distribution function of x. The log-odds of that are x P(x^2), in a minimax
// fit that adds under 1e-7 to the error of the sigmoid.
template <class V>
GATEWORK_INLINE V gelu(V x) {
  const V bounded = maths::clamp(x, -6.0F, 6.0F);
  const V s = bounded * bounded;
  V p = multiply_add(s, V(3.61873538e-09F), V(-2.67294125e-07F));
  p = multiply_add(s, p, V(7.94623258e-06F));
  p = multiply_add(s, p, V(-1.10555927e-04F));
  p = multiply_add(s, p, V(-6.59093852e-05F));
  p = multiply_add(s, p, V(7.26678225e-02F));
  p = multiply_add(s, p, V(1.59576899F));
  return select(x < bounded, bounded, x) * sigmoid(bounded * p);
}

// Replaces a query's products with the keys by its attention to each.
template <class Row, class V = Row::Value>
GATEWORK_INLINE void weigh_keys(float* products, Index keys, Index head_width) {
  float largest = products[0];
  for (Index key = 1; key < keys; ++key)
    largest = products[key] > largest ? products[key] : largest;
  const V scale(1 / sqrtf(static_cast<float>(head_width)));
  const auto weight = [=](auto lanes) { return exp((lanes.load(products) - V(largest)) * scale); };
  const V share(1 / fill_and_sum<Row>(products, keys, weight, [](V any) { return any; }));
  Row::each(keys, [&](auto lanes) { lanes.store(products, lanes.load(products) * share); });
}

}  // namespace gatework::maths
