// The formulas that all back ends share, on plain numbers.
#include <algorithm>
#include <array>

#include <doctest/doctest.h>

#include "gatework/kernels/maths/all_cells.hpp"
#include "gatework/kernels/maths/cross_entropy.hpp"
#include "gatework/kernels/maths/philox.hpp"

namespace gatework::maths {
namespace {

TEST_CASE("Philox gives the known answers that its authors publish") {
  const auto words = [](FourWords four) { return std::to_array(four.word); };
  using Words = std::array<std::uint32_t, 4>;
  CHECK(words(philox({}, 0, 0)) == Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  CHECK(words(philox({{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}}, 0xa4093822, 0x299f31d0)) ==
        Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

TEST_CASE("the coarse fits are within 7e-5 of tanh and sigmoid, stay in range and keep NaN") {
  int wrong = 0;
  for (int step = -200'000; step <= 200'000; ++step) {
    const float x = step * 1e-4F;
    const float t = maths::tanh<Fit::coarse>(x);
    const float s = sigmoid<Fit::coarse>(x);
    const bool tanh_is_near = std::abs(t - std::tanh(double{x})) < 7e-5 && std::abs(t) <= 1;
    const bool sigmoid_is_near =
        std::abs(s - 1 / (1 + std::exp(-double{x}))) < 7e-5 && s >= 0 && s <= 1;
    if (!tanh_is_near || !sigmoid_is_near) ++wrong;
  }
  CHECK_EQ(wrong, 0);
  CHECK(std::isnan(maths::tanh<Fit::coarse>(NAN)));
  CHECK(std::isnan(sigmoid<Fit::coarse>(NAN)));
}

// The arguments are x W + b, then h_prev U, then c_prev.
template <class Cell>
void check_cell_gradient() {
  constexpr int gates = Cell::gates;
  using Arguments = std::array<double, 2 * gates + 1>;
  constexpr double dh = 0.7;
  constexpr double dc = -0.4;
  const auto open = [](Arguments in) {
    Gates<double, gates> from_x;
    Gates<double, gates> from_h;
    std::copy_n(in.begin(), gates, from_x.begin());
    std::copy_n(in.begin() + gates, gates, from_h.begin());
    return Cell::template open<Fit::close>(from_x, from_h);
  };
  Arguments at;
  for (std::size_t k = 0; k < at.size(); ++k) at[k] = std::sin(1.0 + 2 * k);
  const auto d = Cell::backward(open(at), at.back(), dh, dc);
  Arguments gradient;
  for (int k = 0; k < 2 * gates; ++k) gradient[k] = d.a[k % gates];
  gradient[2 * gates - 1] = d.a.back();
  gradient.back() = d.c_prev;
  for (std::size_t k = 0; k < at.size(); ++k) {
    const auto loss = [&](double shift) {
      Arguments moved = at;
      moved[k] += shift;
      const CellState<double> next = Cell::forward(open(moved), moved.back());
      return dh * next.h + dc * next.c;
    };
    CHECK_LT(std::abs((loss(1e-6) - loss(-1e-6)) / 2e-6 - gradient[k]), 1e-9);
  }
}

TEST_CASE("each cell's backward step matches finite differences in double precision") {
  check_cell_gradient<LstmCell>();
  check_cell_gradient<GruCell>();
  check_cell_gradient<RnnCell>();
}

TEST_CASE("cross-entropy stays accurate at extreme logits") {
  const float huge = 1e30F;
  CHECK_EQ(Softmax(&huge, 1).loss(0), huge);
  CHECK_EQ(Softmax(&huge, 1).loss(1), 0);
  CHECK_EQ(Softmax(&huge, 1).slope(0, 0), 1);

  const float sure = 30;
  CHECK_LT(std::abs(Softmax(&sure, 1).loss(1) / std::exp(-30.0) - 1), 1e-6);
  CHECK_LT(std::abs(Softmax(&sure, 1).slope(0, 1) / -std::exp(-30.0) - 1), 1e-6);

  const std::array<float, 3> far = {1000, 1000, -1000};
  CHECK_EQ(Softmax(far.data(), 3).probability(1), 0.5F);
  CHECK_LT(std::abs(Softmax(far.data(), 3).loss(2) - (2000 + std::log(2.0))), 1e-3);
}

}  // namespace
}  // namespace gatework::maths
