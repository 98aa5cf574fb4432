#include "instructions.cuh"

#include <array>
#include <bit>
#include <type_traits>

#include <Eigen/Core>

namespace gatework::cuda {
namespace {

template <Half Format>
using Narrow = std::conditional_t<Format == Half::fp16, Eigen::half, Eigen::bfloat16>;

template <Half Format>
const std::array<float, 1 << 16> value_of = [] {
  std::array<float, 1 << 16> values = {};
  for (unsigned bits = 0; bits < values.size(); ++bits) {
    values[bits] = Eigen::numext::bit_cast<Narrow<Format>>(static_cast<std::uint16_t>(bits));
  }
  return values;
}();

struct Fragments {
  std::array<std::uint16_t, 8> a;
  std::array<std::uint16_t, 4> b;
  float4* sums;
};

template <Half Format>
void multiply_fragments(std::span<void* const> lanes) {
  Eigen::Matrix<float, 16, 16> a;
  Eigen::Matrix<float, 16, 8> b;
  for (int lane = 0; lane < 32; ++lane) {
    const auto& own = *static_cast<Fragments*>(lanes[lane]);
    const int g = lane / 4;
    const int t = 2 * (lane % 4);
    for (int at = 0; at < 8; ++at) {
      a(g + at / 2 % 2 * 8, t + at / 4 * 8 + at % 2) = value_of<Format>[own.a[at]];
    }
    for (int at = 0; at < 4; ++at) b(t + at / 2 * 8 + at % 2, g) = value_of<Format>[own.b[at]];
  }
  const Eigen::Matrix<float, 16, 8> product = a.lazyProduct(b);
  for (int lane = 0; lane < 32; ++lane) {
    float4& sums = *static_cast<Fragments*>(lanes[lane])->sums;
    const int g = lane / 4;
    const int t = 2 * (lane % 4);
    sums = {sums.x + product(g, t), sums.y + product(g, t + 1), sums.z + product(g + 8, t),
            sums.w + product(g + 8, t + 1)};
  }
}

}  // namespace

template <Half Format>
std::uint16_t round_to(float value) {
  return Eigen::numext::bit_cast<std::uint16_t>(Narrow<Format>(value));
}

template <Half Format>
void multiply_tile(uint4 a, uint2 b, float4& sums) {
  Fragments own = {std::bit_cast<std::array<std::uint16_t, 8>>(a),
                   std::bit_cast<std::array<std::uint16_t, 4>>(b), &sums};
  emulation::work_as_warp(multiply_fragments<Format>, &own);
}

template std::uint16_t round_to<Half::fp16>(float);
template std::uint16_t round_to<Half::bf16>(float);
template void multiply_tile<Half::fp16>(uint4, uint2, float4&);
template void multiply_tile<Half::bf16>(uint4, uint2, float4&);

void arrive_and_wait(unsigned* count, unsigned expected) {
  ++*count;
  while (*count < expected) emulation::let_other_blocks_run();
}

}  // namespace gatework::cuda
