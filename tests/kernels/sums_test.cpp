// Every back end's sums, pooling and operations on several matrices, against plain loops. The sizes
// lie on both sides of those at which a GPU shares out the work differently.
#include <deque>

#include <doctest/doctest.h>

#include "support/backends.hpp"
#include "support/numbers.hpp"

namespace gatework::test {
namespace {

void check_row_groups(Index width) {
  INFO("width ", width);
  constexpr Index rows = 50;
  Random random(width);
  const std::vector<std::int32_t> starts = {0, 0, 1, 32, 65, 700};
  const std::vector<std::int32_t> places = {4, 0, 3, 1, 2};
  std::vector<std::int32_t> members(starts.back());
  for (std::int32_t& member : members) member = random.below(rows);
  const std::vector<float> weights = draw(random, starts.back());
  const std::vector<float> table = draw(random, rows * width);
  std::vector<double> sums(places.size() * width);
  std::vector<double> added(sums.size(), 1);
  for (std::size_t group = 0; group < places.size(); ++group) {
    for (Index at = starts[group] * width; at < starts[group + 1] * width; ++at) {
      const double term =
          double{weights[at / width]} * table[members[at / width] * width + at % width];
      sums[group * width + at % width] += term;
      added[places[group] * width + at % width] += term;
    }
  }

  for_each_backend([&](Backend& backend) {
    Buffer rooms[] = {Buffer(backend), Buffer(backend), Buffer(backend)};
    const Tensor factors = tensor_of(backend, weights, starts.back());
    const RowGroups groups = {upload(backend, starts, rooms[0]), upload(backend, members, rooms[1]),
                              starts.back(), factors.view().data};
    const Tensor from = tensor_of(backend, table, width);
    Tensor to = tensor_of(backend, std::vector(sums.size(), NAN), width);
    backend.sum_row_groups(from.view(), groups, to.view());
    CHECK_LT(relative_error(to.download(), sums), 3e-6);
    to.upload(std::vector(sums.size(), 1.0F));
    backend.add_row_groups(from.view(), groups, {5, upload(backend, places, rooms[2])}, to.view());
    CHECK_LT(relative_error(to.download(), added), 3e-6);
  });
}

TEST_CASE("groups of rows are summed, from empty ones to long ones, at any width") {
  for (const Index width : {1, 2, 3, 16, 17, 32, 33, 70}) check_row_groups(width);
}

TEST_CASE("more matrices than fit in one launch are all copied, and all count in a norm") {
  for_each_backend([](Backend& backend) {
    Random random(1);
    std::deque<Tensor> tensors;
    std::vector<Copy> copies;
    std::vector<SomeRows> parts;
    double squares = 0;
    for (Index part = 0; part < 35; ++part) {
      const Index rows = part == 20 ? 7000 : part;
      const std::vector<float> values = draw(random, rows * (part + 1));
      for (const double value : values) squares += value * value;
      const ConstMatrix from = tensors.emplace_back(tensor_of(backend, values, part + 1)).view();
      copies.push_back({from, tensors.emplace_back(backend, rows, part + 1).view()});
      parts.push_back({copies.back().to, {rows}});
    }
    backend.copy_all(copies);
    Tensor total = tensor_of(backend, {NAN}, 1);
    for (int again = 0; again < 2; ++again) {
      backend.sum_squares(parts, total.view().data);
      CHECK_LT(relative_error(total.download(), std::vector{squares}), 1e-6);
    }
  });
}

TEST_CASE(
    "a maximum's gradient goes to the first of the positions that have it, however far apart") {
  const std::vector<std::int32_t> offsets = {0, 1, 1, 16, 33, 200};
  constexpr Index width = 35;
  Random random(1);
  std::vector<float> x(offsets.back() * width);
  for (float& value : x) value = static_cast<float>(random.below(20)) - 30;
  const std::vector<float> dy = draw(random, 5 * width);
  std::vector<float> y(dy.size());
  std::vector<float> dx(x.size());
  for (Index at = 0; at < std::ssize(y); ++at) {
    const Index end = offsets[at / width + 1] * width;
    Index best = offsets[at / width] * width + at % width;
    if (best >= end) continue;
    for (Index other = best; other < end; other += width) best = x[other] > x[best] ? other : best;
    y[at] = x[best];
    dx[best] = dy[at];
  }

  for_each_backend([&](Backend& backend) {
    Buffer room(backend);
    const Tensor in = tensor_of(backend, x, width);
    const Pooling job = {Summary::maximum, upload(backend, offsets, room), in.view()};
    Tensor out = tensor_of(backend, std::vector(y.size(), NAN), width);
    Tensor back = tensor_of(backend, std::vector(x.size(), NAN), width);
    backend.pool(job, out.view());
    backend.pool_back(job, out.view(), tensor_of(backend, dy, width).view(), back.view());
    CHECK_EQ(largest_error(out.download(), y), 0);
    CHECK_EQ(largest_error(back.download(), dx), 0);
  });
}

}  // namespace
}  // namespace gatework::test
