// Activation functions and their slopes. Like all of maths/, they are written once for a value
// type V: double, a SIMD batch of floats, or one float on a GPU.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "gatework/kernels/row_operations.hpp"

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

// x * 2^n, where n is the whole number in the lowest bits of `holder`'s representation.
template <class V>
GATEWORK_INLINE V times_power_of_two(V x, V holder) {
  std::uint32_t bits[2];
  std::memcpy(&bits[0], &x, sizeof(V));
  std::memcpy(&bits[1], &holder, sizeof(V));
  bits[0] += bits[1] << 23;
  std::memcpy(&x, &bits[0], sizeof(V));
  return x;
}

// How near tanh and sigmoid come. A coarse fit is enough beside products of 16-bit integers.
enum class Fit { close, coarse };

// tanh(x / Width) / Width, from a minimax fit of tanh on [-5.2, 5.2] that is within 7e-5 of it
// everywhere and never reaches 1.
template <int Width, class V>
GATEWORK_INLINE V coarse_tanh(V unbounded) {
  constexpr float k = Width * Width;
  const V x = maths::clamp(unbounded, -5.2F * Width, 5.2F * Width);
  const V s = x * x;
  const V p = multiply_add(s, s + V(160.325585F * k), V(1590.84717F * k * k));
  const V q = multiply_add(s, V(19.6668831F * k), V(689.593554F * k * k));
  return quotient(x * p, multiply_add(s, q, V(1591.26065F * k * k * k)));
}

// In fp32 it is x P(x^2) / Q(x^2), a minimax fit on [-7.9, 7.9] that is within 4e-7 everywhere.
template <Fit fit = Fit::close, class V>
GATEWORK_INLINE V tanh(V unbounded) {
  if constexpr (std::is_same_v<V, double>) {
    return std::tanh(unbounded);
  } else if constexpr (fit == Fit::coarse) {
    return coarse_tanh<1>(unbounded);
  } else {
    const V x = maths::clamp(unbounded, -7.9F, 7.9F);
    const V s = x * x;
    V p = multiply_add(s, V(1.54895101e-08F), V(2.20668626e-05F));
    V q = multiply_add(s, V(8.62367131e-07F), V(3.42797663e-04F));
    p = multiply_add(s, p, V(3.58163868e-03F));
    q = multiply_add(s, q, V(2.62023211e-02F));
    p = multiply_add(s, p, V(1.34528548e-01F));
    q = multiply_add(s, q, V(4.67861861e-01F));
    p = multiply_add(s, p, V(1.0F));
    q = multiply_add(s, q, V(1.0F));
    return quotient(x * p, q);
  }
}

// 1 / (1 + exp(-x)). In fp32, exp(-x) is 2^n 2^f for a whole n and |f| <= 1/2, and 2^f is the
// minimax fit (even + k f) / (even - k f), so one division serves for both. It is within 2e-7.
template <Fit fit = Fit::close, class V>
GATEWORK_INLINE V sigmoid(V unbounded) {
  if constexpr (std::is_same_v<V, double>) {
    return 1 / (1 + std::exp(-unbounded));
  } else if constexpr (fit == Fit::coarse) {
    return V(0.5F) + coarse_tanh<2>(unbounded);
  } else {
    const V x = maths::clamp(unbounded, -30.0F, 30.0F);
    const V to_base_two(-1.44269504F);
    const V rounder(0x1.8p23F);  // a sum with this has no room for a fraction
    const V holder = multiply_add(x, to_base_two, rounder);
    const V f = multiply_add(x, to_base_two, rounder - holder);
    const V even = multiply_add(f, f, V(25.0391064F));
    const V above = multiply_add(f, V(8.67783928F), even);
    const V below = multiply_add(f, V(-8.67783928F), even);
    return quotient(below, below + times_power_of_two(above, holder));
  }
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
