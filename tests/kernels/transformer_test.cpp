// Every back end's parts of a transformer against plain loops in double precision.
#include <doctest/doctest.h>

#include "gatework/core/tensor.hpp"
#include "support/backends.hpp"
#include "support/numbers.hpp"

namespace gatework::test {
namespace {

using Floats = std::vector<float>;

TEST_CASE("gelu is x times the normal distribution function") {
  Floats x = {-1e6F, 0, 30};
  for (int step = -900; step < 900; ++step) x.push_back(step / 100.0F);
  std::vector<double> expected;
  for (const double value : x) expected.push_back(value * std::erfc(-value / std::sqrt(2)) / 2);
  for_each_backend([&](Backend& backend) {
    Tensor tensor = tensor_of(backend, x, 3);
    backend.gelu(tensor.view());
    CHECK_LT(largest_error(tensor.download(), expected), 1e-5);
  });
}

TEST_CASE("a normalised row has the mean and the spread that it is given") {
  for (const Index width : {3, 21, 64}) {
    Random random(width);
    const Floats x = draw(random, width, 5);
    const Floats residual(width, 100);
    const Floats scale = draw(random, width);
    const Floats shift = draw(random, width);
    const double mean = std::accumulate(x.begin(), x.end(), 0.0) / width;
    double variance = 0.01;
    for (const double value : x) variance += (value - mean) * (value - mean) / width;
    std::vector<double> expected(width);
    for (Index at = 0; at < width; ++at)
      expected[at] = scale[at] * (x[at] - mean) / std::sqrt(variance) + shift[at];
    for_each_backend([&](Backend& backend) {
      Tensor y = tensor_of(backend, x, width);
      const Tensor others[] = {tensor_of(backend, residual, width),
                               tensor_of(backend, scale, width), tensor_of(backend, shift, width)};
      backend.normalise({y.view(), others[0].view(), others[1].view().data, others[2].view().data,
                         0.01F, y.view()});
      CHECK_LT(largest_error(y.download(), expected), 3e-5);
    });
  }
}

// For one query and one head.
void attend_plainly(const float* query, const float* keys, const float* values, Range rows,
                    Index width, Index stride, std::vector<double>& output) {
  std::vector<double> sums(width);
  double total = 0;
  for (Index row = rows.begin; row < rows.end; ++row) {
    const double weight = std::exp(
        std::inner_product(query, query + width, keys + row * stride, 0.0) / std::sqrt(width));
    total += weight;
    for (Index at = 0; at < width; ++at) sums[at] += weight * values[row * stride + at];
  }
  for (const double sum : sums) output.push_back(sum / total);
}

void check_attention(Index heads, Index width, bool one_query) {
  const std::vector<std::int32_t> offsets = {0, 1, 72, 77};
  const Index all = heads * width;
  Random random(width);
  const Floats queries = draw(random, (one_query ? 3 : 77) * all, 3);
  const Floats keys = draw(random, 77 * all, 3);
  const Floats values = draw(random, 77 * all);
  std::vector<double> expected;
  for (Index row = 0, sequence = 0; row < std::ssize(queries) / all; ++row) {
    sequence = one_query ? row : sequence + static_cast<Index>(row == offsets[sequence + 1]);
    for (Index first = 0; first < all; first += width) {
      attend_plainly(&queries[row * all + first], &keys[first], &values[first],
                     {offsets[sequence], offsets[sequence + 1]}, width, all, expected);
    }
  }
  for_each_backend([&](Backend& backend) {
    const Tensor given[] = {tensor_of(backend, queries, all), tensor_of(backend, keys, all),
                            tensor_of(backend, values, all)};
    Tensor output(backend, given[0].rows(), all);
    Buffer list(backend);
    backend.attend({3, upload(backend, offsets, list), 71, heads, one_query, given[0].view(),
                    given[1].view(), given[2].view(), output.view()});
    CHECK_LT(largest_error(output.download(), expected), 1e-5);
  });
}

TEST_CASE("attention stays within each sequence and each head") {
  for (const bool one_query : {false, true}) {
    check_attention(3, 5, one_query);
    check_attention(2, 70, one_query);
  }
}

}  // namespace
}  // namespace gatework::test
