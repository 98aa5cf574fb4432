// Products of narrowed operands, against double precision.
#include <doctest/doctest.h>

#include "gatework/core/parameters.hpp"
#include "gatework/kernels/devices.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"

namespace gatework::test {
namespace {

struct Table {
  Index rows;
  Index columns;
  std::vector<float> values;

  float& at(Index row, Index column) { return values[row * columns + column]; }
  [[nodiscard]] std::span<const float> row(Index index) const {
    return std::span(values).subspan(index * columns, columns);
  }
  [[nodiscard]] Table transposed() const {
    Table other = {columns, rows, values};
    for (Index at = 0; at < rows * columns; ++at) other.at(at % columns, at / columns) = values[at];
    return other;
  }
  [[nodiscard]] Tensor on(Backend& backend) const { return tensor_of(backend, values, columns); }
};

Table draw_table(Index rows, Index columns, float limit = 1) {
  Random random(rows * 31 + columns);
  return {rows, columns, draw(random, rows * columns, limit)};
}

Table filled(Index rows, Index columns, float value) {
  return {rows, columns, std::vector(rows * columns, value)};
}

enum class Product { project, project_back, add_gradients };

// left * right, by one of a back end's three operations.
std::vector<float> multiply(Backend& backend, Product product, const Table& left,
                            const Table& right) {
  const bool adds = product == Product::add_gradients;
  Tensor result = filled(left.rows, right.columns, adds ? 0 : NAN).on(backend);
  if (adds) {
    backend.add_gradients(left.transposed().on(backend).view(), right.on(backend).view(),
                          result.view(), nullptr);
    return result.download();
  }
  const Table stored = product == Product::project ? right : right.transposed();
  Parameter weights(backend, {.rows = stored.rows, .columns = stored.columns});
  weights.change().upload(stored.values);
  if (product == Product::project) {
    backend.project(left.on(backend).view(), weights.weights(), nullptr, result.view());
  } else {
    backend.project_back(left.on(backend).view(), weights.weights(), result.view());
  }
  return result.download();
}

// Calls check(the result, the spacing of the operands) for each way to multiply them.
template <class Check>
void for_each_product(const Table& left, const Table& right, Check check) {
  INFO(left.rows, " x ", left.columns, " x ", right.columns);
  for_each_precision([&](Backend& backend) {
    for (const Product product :
         {Product::project, Product::project_back, Product::add_gradients}) {
      INFO("product ", static_cast<int>(product));
      const Precision precision = backend.precision();
      check(multiply(backend, product, left, right),
            spacing_of(product == Product::project ? precision : for_gradients(precision)));
    }
  });
}

struct Magnitudes {
  double largest = 0;
  double sum = 0;

  explicit Magnitudes(std::span<const float> values) {
    for (const double value : values) {
      largest = std::max(largest, std::abs(value));
      sum += std::abs(value);
    }
  }
};

// Each term of an operand is off by at most half the spacing times the largest in its row or
// column, which bounds the error of each sum.
void check_within_rounding(const Table& left, const Table& right) {
  const Table columns = right.transposed();
  std::vector<double> exact;
  std::vector<double> sensitivity;
  for (Index r = 0; r < left.rows; ++r) {
    const Magnitudes x(left.row(r));
    for (Index n = 0; n < right.columns; ++n) {
      const Magnitudes w(columns.row(n));
      exact.push_back(std::inner_product(left.row(r).begin(), left.row(r).end(),
                                         columns.row(n).begin(), 0.0, std::plus(),
                                         std::multiplies<double>()));
      sensitivity.push_back(x.largest * w.sum + w.largest * x.sum);
    }
  }
  for_each_product(left, right, [&](const std::vector<float>& found, double spacing) {
    Index too_far = 0;
    for (std::size_t at = 0; at < exact.size(); ++at) {
      if (!(std::abs(found[at] - exact[at]) <= 0.51 * spacing * sensitivity[at])) ++too_far;
    }
    CHECK_EQ(too_far, 0);
  });
}

TEST_CASE("products are within their operands' rounding, on both sides of every block's edge") {
  for (Index size = 1; size <= 14; ++size) {
    check_within_rounding(draw_table(size, 15 - size), draw_table(15 - size, 5 * size));
  }
  check_within_rounding(draw_table(50, 513), draw_table(513, 65));
  check_within_rounding(draw_table(260, 257), draw_table(257, 3));
  check_within_rounding(draw_table(7, 6200), draw_table(6200, 17));
}

TEST_CASE("whole numbers up to 127 lose nothing in int8, however large the weights") {
  for (const auto& [terms, columns] : {std::pair{3, 2}, {131, 70}, {1030, 520}}) {
    Table left = draw_table(9, terms, 127);
    Table right = draw_table(terms, columns, 127);
    for (Table* table : {&left, &right}) {
      for (float& value : table->values) value = std::round(value);
    }
    for (Index k = 0; k < terms; k += 512) {  // which makes each block's scales 1
      for (Index r = 0; r < left.rows; ++r) {
        left.at(r, k) = 127;
        left.at(r, k + 1) = -127;
      }
      for (Index n = 0; n < columns; ++n) right.at(k, n) = -127;
    }
    const std::vector<float> exact = multiply(*make_backend(), Product::project, left, right);
    const auto check = [&](Backend& backend) {
      CHECK_LT(relative_error(multiply(backend, Product::project, left, right), exact), 1e-6);
    };
    for_each_backend(check, 2, Precision::int8);
  }
}

TEST_CASE("sums of operands that are all at their extremes do not overflow") {
  for (const Index terms : {1, 2, 3, 127, 128, 256, 511, 512, 513, 2048}) {
    for (const float sign : {1.0F, -1.0F}) {
      for_each_product(filled(2, terms, 3), filled(terms, 5, sign * 7),
                       [&](const std::vector<float>& found, double /*spacing*/) {
                         CHECK_LT(relative_error(found, std::vector(10, sign * 21 * terms)), 1e-6);
                       });
    }
  }
}

TEST_CASE("a faint row keeps its digits, and a zero row gives zeros, beside a huge value") {
  Table left = draw_table(5, 300);
  for (Index k = 0; k < left.columns; ++k) {
    left.at(0, k) *= 1e-20F;
    left.at(1, k) = 0;
  }
  left.at(2, 40) = 1e20F;
  check_within_rounding(left, draw_table(300, 20));
  check_within_rounding(draw_table(20, 300), left.transposed());
}

TEST_CASE("a NaN or an infinity spoils all of its own row or column, and no other") {
  for (const float bad : {NAN, -NAN, INFINITY, -INFINITY}) {
    Table left = draw_table(4, 600);
    Table right = draw_table(600, 19);
    left.at(2, 599) = bad;
    right.at(7, 17) = bad;
    for_each_product(left, right, [&](const std::vector<float>& found, double /*spacing*/) {
      Index wrong = 0;
      for (Index at = 0; at < std::ssize(found); ++at) {
        if (std::isfinite(found[at]) == (at / 19 == 2 || at % 19 == 17)) ++wrong;
      }
      CHECK_EQ(wrong, 0);
    });
  }
}

TEST_CASE("integer products have the same bits with and without VNNI, and with AVX2") {
  const Table left = draw_table(13, 1030);
  const Table right = draw_table(1030, 70);
  std::vector<std::string> sets = instruction_sets();
  std::erase(sets, "baseline");  // which has no fused multiply-add for the scales
  if (sets.size() < 2) {
    MESSAGE("skipped: this processor has no two such instruction sets to compare");
    return;
  }
  for (const Precision precision : {Precision::mixed, Precision::int8}) {
    for (const Product product :
         {Product::project, Product::project_back, Product::add_gradients}) {
      const auto with = [&](const std::string& set) {
        return multiply(*make_backend({.precision = precision, .instruction_set = set}), product,
                        left, right);
      };
      for (const std::string& set : sets) CHECK((with(set) == with(sets.back())));
    }
  }
}

TEST_CASE("weights are packed again when the precision changes") {
  const auto backend = make_backend();
  Parameter weights(*backend, {.rows = 40, .columns = 9});
  weights.change().upload(draw_table(40, 9).values);
  const Tensor x = draw_table(3, 40).on(*backend);
  Tensor y(*backend, 3, 9);
  for (const Precision precision : {Precision::mixed, Precision::int8, Precision::fp32}) {
    const PrecisionScope scope(*backend, precision);
    backend->project(x.view(), weights.weights(), nullptr, y.view());
    CHECK((y.download() == multiply(*make_backend({.precision = precision}), Product::project,
                                    draw_table(3, 40), draw_table(40, 9))));
  }
}

TEST_CASE("a precision is found by its name, and any other name is refused") {
  CHECK(precision_named("mixed") == Precision::mixed);
  check_refusal([] { precision_named("bf16"); }, {"fp32, mixed, int8"});
}

}  // namespace
}  // namespace gatework::test
