#include "gatework/core/batch.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "gatework/kernels/error.hpp"

namespace gatework {

Batch::Batch(Backend& backend, Input input)
    : backend_(backend), input_(input), device_buffer_(backend), features_(backend) {
  if (std::min(input.vocabulary, input.features) != 0 || input.vocabulary + input.features <= 0) {
    throw Error("a network reads tokens or numbers: set one of `vocabulary` and `features`");
  }
  row_of_token_.assign(input.vocabulary, -1);
}

void Batch::load(const Examples& examples, std::span<const std::int32_t> chosen) {
  check(examples, chosen);
  lists_.clear();
  list_sequences(examples, chosen);
  if (input_.vocabulary > 0) {
    list_tokens(examples, chosen);
  } else {
    load_features(examples, chosen);
  }
  device_lists_ = upload(backend_, lists_, device_buffer_);
}

Index Batch::count(Rows rows) const {
  if (rows == Rows::tokens) return tokens_.size();
  return rows == Rows::positions ? places_.size() : chosen_.size();
}

Sequences Batch::sequences() const {
  return {.count = static_cast<int>(chosen_.size()),
          .offsets = list(offsets_).device,
          .order = list(order_).device,
          .lengths = list(lengths_).host.data()};
}

void Batch::check(const Examples& examples, std::span<const std::int32_t> chosen) const {
  constexpr Index max_positions = Index{1} << 28;
  const Index available = input_.vocabulary > 0 ? std::ssize(examples.tokens)
                                                : std::ssize(examples.features) / input_.features;
  if (!examples.labels.empty() && std::ssize(examples.labels) != examples.size()) {
    throw Error(fmt::format("{} examples have {} labels", examples.size(), examples.labels.size()));
  }
  Index positions = 0;
  for (const std::int32_t example : chosen) {
    if (example < 0 || example >= examples.size()) {
      throw Error(fmt::format("there is no example {} among {}", example, examples.size()));
    }
    const Range range = {examples.offsets[example], examples.offsets[example + 1]};
    if (range.begin < 0 || range.size() < 0 || range.end > available) {
      throw Error(fmt::format("example {} has offsets {} to {}, but the data has {} positions",
                              example, range.begin, range.end, available));
    }
    for (Index at = range.begin; input_.vocabulary > 0 && at < range.end; ++at) {
      if (examples.tokens[at] >= 0 && examples.tokens[at] < input_.vocabulary) continue;
      throw Error(fmt::format("example {} has the token {}, outside the vocabulary of {}", example,
                              examples.tokens[at], input_.vocabulary));
    }
    positions += range.size();
  }
  if (positions > max_positions) {
    throw Error(fmt::format("a batch of {} positions is past the limit of {}; lower the batch size",
                            positions, max_positions));
  }
}

void Batch::list_sequences(const Examples& examples, std::span<const std::int32_t> chosen) {
  const Index count = std::ssize(chosen);
  chosen_ = append(count);
  labels_ = append(examples.labels.empty() ? 0 : count);
  offsets_ = append(count + 1);
  order_ = append(count);
  lengths_ = append(count);

  std::ranges::copy(chosen, data(chosen_));
  for (Index at = 0; at < labels_.size(); ++at) data(labels_)[at] = examples.labels[chosen[at]];
  const auto length = [&](Index sequence) { return examples.length(chosen[sequence]); };
  for (Index at = 0; at < count; ++at) data(offsets_)[at + 1] = data(offsets_)[at] + length(at);
  std::iota(data(order_), data(order_) + count, 0);
  std::sort(data(order_), data(order_) + count,
            [&](Index a, Index b) { return std::pair(-length(a), a) < std::pair(-length(b), b); });
  std::transform(data(order_), data(order_) + count, data(lengths_), length);

  const Index positions = data(offsets_)[count];
  owners_ = append(positions);
  places_ = append(positions);
  for (Index at = 0; at < count; ++at) {
    const Index first = data(offsets_)[at];
    std::fill_n(data(owners_) + first, length(at), chosen[at]);
    std::iota(data(places_) + first, data(places_) + first + length(at), 0);
  }
}

void Batch::list_tokens(const Examples& examples, std::span<const std::int32_t> chosen) {
  const Index positions = count(Rows::positions);
  token_rows_ = append(positions);
  group_members_ = append(positions);
  tokens_ = append(0);

  Index position = 0;
  for (const std::int32_t example : chosen) {
    for (const std::int32_t token :
         examples.tokens.subspan(examples.offsets[example], examples.length(example))) {
      if (row_of_token_[token] < 0) {
        row_of_token_[token] = tokens_.size();
        lists_.push_back(token);
        ++tokens_.end;
      }
      data(token_rows_)[position++] = row_of_token_[token];
    }
  }
  for (const std::int32_t token : list(tokens_).host) row_of_token_[token] = -1;

  // A counting sort of the positions by token. Each group's end moves down to its start.
  group_starts_ = append(tokens_.size() + 1);
  std::int32_t* starts = data(group_starts_);
  for (const std::int32_t row : list(token_rows_).host) ++starts[row];
  std::partial_sum(starts, starts + group_starts_.size(), starts);
  while (position-- > 0) data(group_members_)[--starts[data(token_rows_)[position]]] = position;
}

void Batch::load_features(const Examples& examples, std::span<const std::int32_t> chosen) {
  host_features_.clear();
  for (const std::int32_t example : chosen) {
    const auto values = examples.features.subspan(examples.offsets[example] * input_.features,
                                                  examples.length(example) * input_.features);
    host_features_.insert(host_features_.end(), values.begin(), values.end());
  }
  features_.resize(count(Rows::positions), input_.features);
  features_.upload(host_features_);
}

Range Batch::append(Index size) {
  lists_.resize(lists_.size() + size);
  return {std::ssize(lists_) - size, std::ssize(lists_)};
}

Batch::List Batch::list(Range range) const {
  return {std::span(lists_).subspan(range.begin, range.size()),
          device_lists_ == nullptr ? nullptr : device_lists_ + range.begin};
}

}  // namespace gatework
