#include "training/data_parallel.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "gatework/core/inference.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/profiler.hpp"

namespace gatework {
namespace {

Matrix packed(float* data, Index rows, Index columns) { return {data, rows, columns, columns}; }

bool is_dense(const Parameter& any) { return any.settings().trainable && !any.settings().sparse; }

}  // namespace

DataParallel::DataParallel(Ranks* ranks, Network& network)
    : ranks_(ranks),
      place_(ranks == nullptr ? Ranks::Place{} : ranks->in_job()),
      network_(network),
      rows_(network.backend()),
      row_list_(network.backend()) {}

void DataParallel::require_same(const std::string& own, const char* what) {
  if (is_alone()) return;
  const char differs = broadcast(own) == own ? 0 : 1;
  const std::vector<char> all = ranks_->gather<char>({&differs, 1});
  const Index first = std::ranges::find(all, 1) - all.begin();
  if (first == place_.count) return;
  throw Error(fmt::format(
      "ranks 0 and {} have different {}; give every rank the same command and the same files",
      first, what));
}

std::string DataParallel::broadcast(const std::string& text) {
  if (is_alone()) return text;
  const std::vector<char> all = ranks_->gather<char>({text.data(), leads() ? text.size() : 0});
  return {all.begin(), all.end()};
}

void DataParallel::broadcast(Tensor& tensor) {
  if (is_alone()) return;
  tensor.upload(ranks_->gather<float>(leads() ? tensor.download() : std::vector<float>()));
}

// The longest first, each to the rank that has least so far.
std::span<const std::int32_t> DataParallel::share_of(Dataset examples,
                                                     std::span<const std::int32_t> batch) {
  if (is_alone()) return batch;
  std::vector<std::pair<Index, std::int32_t>> by_length;
  for (const std::int32_t example : batch) {
    by_length.emplace_back(1 + network_.length_of(examples, example), example);
  }
  std::ranges::sort(by_length, std::greater());
  std::vector<Index> loads(place_.count);
  share_.clear();
  for (const auto& [length, example] : by_length) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += length;
    if (lightest - loads.begin() == place_.rank) share_.push_back(example);
  }
  return share_;
}

void DataParallel::sum_gradients() {
  if (is_alone()) return;
  const Zone zone("exchange");
  const auto for_each_dense = [&](auto use) {
    Index first = 0;
    for (Parameter& parameter : network_.parameters()) {
      if (!is_dense(parameter)) continue;
      if (std::ssize(numbers_) < first + parameter.size())
        numbers_.resize(first + parameter.size());
      const Matrix gradient = parameter.gradient().view();
      use(gradient, packed(&numbers_[first], gradient.rows, gradient.columns));
      first += parameter.size();
    }
    return first;
  };
  Backend& backend = network_.backend();
  const Index size = for_each_dense([&](Matrix own, Matrix host) { backend.download(own, host); });
  ranks_->sum(std::span(numbers_).first(size));
  for_each_dense([&](Matrix own, Matrix host) { backend.upload(host, own); });
  for (Parameter& parameter : network_.parameters()) {
    if (parameter.settings().trainable && !is_dense(parameter)) sum_touched_rows(parameter);
  }
}

// Every rank takes its own rows out and adds all of them in the ranks' order, to get equal bits.
void DataParallel::sum_touched_rows(Parameter& table) {
  Backend& backend = network_.backend();
  const Matrix gradient = table.gradient().view();
  const Index width = gradient.columns;
  const Index own_count = std::ssize(table.touched_rows());
  const std::int32_t* own = upload(backend, table.touched_rows(), row_list_);
  const Matrix values = rows_.resize(own_count, width);
  backend.gather_rows(gradient, own, values);
  if (std::ssize(numbers_) < own_count * width) numbers_.resize(own_count * width);
  backend.download(values, packed(numbers_.data(), own_count, width));
  backend.add_scaled(values, -2, values);
  backend.scatter_add_rows(values, own, gradient);

  const std::vector<Index> counts = ranks_->gather<Index>({&own_count, 1});
  const std::vector<std::int32_t> rows = ranks_->gather(table.touched_rows());
  const auto* all = reinterpret_cast<const float*>(
      ranks_->gather_bytes(std::as_bytes(std::span(numbers_).first(own_count * width))).data());
  const std::int32_t* list = upload(backend, rows, row_list_);
  for (const Index count : counts) {
    backend.upload({all, count, width, width}, rows_.resize(count, width));
    backend.scatter_add_rows(rows_.view(), list, gradient);
    all += count * width;
    list += count;
  }
  table.touch(rows);
}

Score DataParallel::combine(Score own) {
  if (is_alone()) return own;
  Score sums;
  for (const Score& part : ranks_->gather<Score>({&own, 1})) {
    sums = {sums.examples + part.examples, sums.loss + part.loss * part.examples,
            sums.accuracy + part.accuracy * part.examples};
  }
  const double count = std::max<Index>(sums.examples, 1);
  return {sums.examples, sums.loss / count, sums.accuracy / count};
}

Index DataParallel::sum(Index own) {
  if (is_alone()) return own;
  const std::vector<Index> all = ranks_->gather<Index>({&own, 1});
  return std::reduce(all.begin(), all.end());
}

std::vector<float> DataParallel::predict(Dataset examples) {
  const Range part = Range{0, examples.size()}.part(place_.rank, place_.count);
  const std::vector<float> own = gatework::predict(network_, examples, part);
  return is_alone() ? own : ranks_->gather<float>(own);
}

}  // namespace gatework
