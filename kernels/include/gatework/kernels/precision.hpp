// How far the operands of matrix products are narrowed. Weights, gates, cell states, Adam and the
// products' results are fp32 in every precision. docs/precision.md has the method.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gatework {

enum class Precision : std::uint8_t {
  fp32,
  mixed,  // 16-bit integers with scales on a CPU, and tensor cores on a GPU
  int8,   // 8-bit integers with scales, for prediction; whatever has a gradient runs as `mixed`
};

constexpr std::array<std::string_view, 3> precision_names = {"fp32", "mixed", "int8"};

std::string_view name_of(Precision precision);
// Throws, listing the names, if there is none of this name.
Precision precision_named(std::string_view name);

// The precision of products that lead to a gradient.
[[gnu::always_inline]] constexpr Precision for_gradients(Precision precision) {
  return precision == Precision::int8 ? Precision::mixed : precision;
}

}  // namespace gatework
