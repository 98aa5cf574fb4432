// Activation functions and their slopes. Like all of maths/, they are written once for a value
// type V: double, a SIMD batch of floats, or one float on a GPU.
#pragma once

#include <cmath>
#include <type_traits>

#include "gatework/kernels/operations.hpp"
#include "gatework/kernels/view.hpp"

namespace gatework::maths {

using std::fma;
using std::sqrt;

// a * b + c, rounded once where the processor can.
template <class V>
GATEWORK_INLINE V multiply_add(V a, V b, V c) {
  return fma(a, b, c);
}

// x held within [low, high]. NaN stays NaN. Each SIMD type has its own specialisation.
template <class V>
GATEWORK_INLINE V clamp(V x, float low, float high) {
  const V capped = x > high ? V(high) : x;
  return capped < low ? V(low) : capped;
}

// For a divisor of moderate size. A GPU's own division branches to handle extreme ones, which
// would keep the four gates from overlapping; a reciprocal and one correction are as accurate.
template <class V>
GATEWORK_INLINE V quotient(V dividend, V divisor) {
#ifdef __CUDA_ARCH__
  const V reciprocal = __fdividef(1, divisor);
  const V estimate = dividend * reciprocal;
  return fma(fma(-divisor, estimate, dividend), reciprocal, estimate);
#else
  return dividend / divisor;
#endif
}

// For scalars, what SIMD libraries call `select`.
template <class V>
GATEWORK_INLINE V select(bool condition, V if_true, V if_false) {
  return condition ? if_true : if_false;
}

// k * tanh(k * x). In fp32 it is x P(x^2) / Q(x^2), a minimax fit on [-7.9, 7.9] that is within
// 4e-7 of tanh everywhere. k is a constant power of two, and folds into the coefficients.
template <class V>
GATEWORK_INLINE V scaled_tanh(V unbounded, float k) {
  if constexpr (std::is_same_v<V, double>) {
    return k * std::tanh(k * unbounded);
  } else {
    const float k2 = k * k;
    const float k4 = k2 * k2;
    const V x = maths::clamp(unbounded, -7.9F / k, 7.9F / k);
    const V s = x * x;
    V p = multiply_add(s, V(1.54895101e-08F * k4 * k4 * k2), V(2.20668626e-05F * k4 * k4));
    V q = multiply_add(s, V(8.62367131e-07F * k4 * k4), V(3.42797663e-04F * k4 * k2));
    p = multiply_add(s, p, V(3.58163868e-03F * k4 * k2));
    q = multiply_add(s, q, V(2.62023211e-02F * k4));
    p = multiply_add(s, p, V(1.34528548e-01F * k4));
    q = multiply_add(s, q, V(4.67861861e-01F * k2));
    p = multiply_add(s, p, V(k2));
    q = multiply_add(s, q, V(1.0F));
    return quotient(x * p, q);
  }
}

template <class V>
GATEWORK_INLINE V tanh(V x) {
  return scaled_tanh(x, 1.0F);
}

// 1 / (1 + exp(-x)) = 1/2 + tanh(x/2) / 2
template <class V>
GATEWORK_INLINE V sigmoid(V x) {
  return V(0.5F) + scaled_tanh(x, 0.5F);
}

// The slopes take the function's output, which is what a forward pass keeps.
template <class V>
GATEWORK_INLINE V tanh_slope(V y) {
  return multiply_add(-y, y, V(1.0F));
}

template <class V>
GATEWORK_INLINE V sigmoid_slope(V y) {
  return y * (V(1.0F) - y);
}

template <class V>
GATEWORK_INLINE V activate(Activation function, V x) {
  if (function == Activation::relu) return select(x < V(0.0F), V(0.0F), x);
  return function == Activation::sigmoid ? sigmoid(x) : maths::tanh(x);
}

template <class V>
GATEWORK_INLINE V activate_back(Activation function, V y, V dy) {
  if (function == Activation::relu) return select(y > V(0.0F), dy, V(0.0F));
  return dy * (function == Activation::sigmoid ? sigmoid_slope(y) : tanh_slope(y));
}

}  // namespace gatework::maths
