#include "gatework/core/batch.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include <fmt/core.h>

#include "gatework/kernels/error.hpp"

namespace gatework {

Batch::Batch(Backend& backend, Input input)
    : backend_(backend),
      input_(input),
      device_buffer_(backend),
      features_(backend),
      bag_weights_(backend),
      targets_(backend),
      target_weights_(backend) {
  if (std::min(input.vocabulary, input.features) != 0 || input.vocabulary + input.features <= 0) {
    throw Error("a network reads tokens or numbers: set one of `vocabulary` and `features`");
  }
  if (input.bag && input.features > 0) throw Error("a bag holds tokens: set its `vocabulary`");
}

void Batch::load(const Examples& examples, std::span<const std::int32_t> chosen) {
  check(examples, chosen);
  lists_.clear();
  lookup_starts_ = {};
  lexicon_ = examples.lexicon == nullptr ? 0 : examples.lexicon->identity();
  list_sequences(examples, chosen);
  list_answers(examples, chosen);
  is_made_ = examples.maker != nullptr;
  if (is_made_) {
    make_numbers(examples, chosen);
  } else if (input_.bag) {
    list_bags(examples, chosen);
  } else if (input_.vocabulary > 0) {
    list_tokens(examples, chosen);
  } else {
    const Index width = input_.features;
    const auto has_gap = [](std::int32_t one, std::int32_t next) { return next != one + 1; };
    const bool is_one_run =
        !chosen.empty() && std::ranges::adjacent_find(chosen, has_gap) == chosen.end();
    if (!is_one_run) gather_numbers(examples, examples.features, chosen, width);
    features_.resize(count(Rows::positions), width);
    features_.upload(is_one_run ? examples.features.subspan(examples.offsets[chosen[0]] * width,
                                                            features_.rows() * width)
                                : numbers_);
  }
  device_lists_ = upload(backend_, lists_, device_buffer_);
}

Index Batch::count(Rows rows) const {
  if (rows == Rows::tokens) return by_token_.values.size();
  if (rows == Rows::sequences) return chosen_.size();
  return input_.bag || chosen_.size() == 0 ? 0 : list(offsets_).host.back();
}

Sequences Batch::sequences() const {
  return {.count = static_cast<int>(chosen_.size()),
          .offsets = list(offsets_).device,
          .order = list(order_).device,
          .lengths = list(lengths_).host.data()};
}

RowGroups Batch::positions_by_token() const {
  return {list(by_token_.starts).device, list(by_token_.members).device, by_token_.members.size()};
}

Batch::Lookup Batch::lookup() const {
  if (lookup_starts_.size() == 0) return {.used = tokens()};
  const Index size = lookup_members_.size();
  const float* weights = input_.bag ? bag_weights_.view().data : nullptr;
  return {.rows = {list(lookup_starts_).device, list(lookup_members_).device, size, weights},
          .used = list(by_table_row_.values),
          .columns = {list(by_table_row_.starts).device, list(by_table_row_.members).device, size,
                      input_.bag ? weights + size : nullptr}};
}

void Batch::check(const Examples& examples, std::span<const std::int32_t> chosen) const {
  constexpr Index max_positions = Index{1} << 28;
  Index available = input_.vocabulary > 0 ? std::ssize(examples.tokens)
                                          : std::ssize(examples.features) / input_.features;
  if (examples.maker != nullptr) {
    if (input_.features == 0 || examples.per_step) {
      throw Error("a maker gives features, and one row of targets for each example");
    }
    available = std::numeric_limits<Index>::max();
  }
  const Index answers = examples.answer_count();
  const char* answered = examples.per_step ? "positions" : "examples";
  if (!examples.labels.empty() && std::ssize(examples.labels) != answers) {
    throw Error(fmt::format("{} {} have {} labels", answers, answered, examples.labels.size()));
  }
  if (std::ssize(examples.targets) % std::max<Index>(answers, 1) != 0) {
    throw Error(fmt::format("{} {} cannot share {} targets evenly", answers, answered,
                            examples.targets.size()));
  }
  if (input_.bag && (std::ssize(examples.weights) != available || examples.lexicon != nullptr)) {
    throw Error("a bag needs a number in `weights` for each token, and takes no lexicon");
  }
  Index positions = 0;
  for (const std::int32_t example : chosen) {
    if (example < 0 || example >= examples.size()) {
      throw Error(fmt::format("there is no example {} among {}", example, examples.size()));
    }
    const Range range = {examples.offsets[example], examples.offsets[example + 1]};
    if (range.begin < 0 || range.size() < 0 || range.end > available ||
        examples.answers(example).end > answers) {
      throw Error(fmt::format("example {} has offsets {} to {}, but the data has {} positions",
                              example, range.begin, range.end, available));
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
  offsets_ = append(count + 1);
  order_ = append(count);
  lengths_ = append(count);

  std::ranges::copy(chosen, data(chosen_));
  const auto length = [&](Index sequence) { return examples.length(chosen[sequence]); };
  for (Index at = 0; at < count; ++at) data(offsets_)[at + 1] = data(offsets_)[at] + length(at);
  std::iota(data(order_), data(order_) + count, 0);
  std::sort(data(order_), data(order_) + count,
            [&](Index a, Index b) { return std::pair(-length(a), a) < std::pair(-length(b), b); });
  std::transform(data(order_), data(order_) + count, data(lengths_), length);
}

void Batch::list_answers(const Examples& examples, std::span<const std::int32_t> chosen) {
  const Index width = std::ssize(examples.targets) / std::max<Index>(examples.answer_count(), 1);
  labels_ = append(0);
  numbers_.clear();
  for (const std::int32_t example : chosen) {
    const Range rows = examples.answers(example);
    const auto copy = [rows](auto from, Index each, auto& to) {
      to.insert(to.end(), from.begin() + rows.begin * each, from.begin() + rows.end * each);
    };
    copy(examples.labels, examples.labels.empty() ? 0 : 1, lists_);
    copy(examples.targets, width, numbers_);
  }
  labels_.end = std::ssize(lists_);
  if (width == 0 && targets_.rows() == 0) return;
  targets_.resize(std::ssize(numbers_) / std::max<Index>(width, 1), width);
  targets_.upload(numbers_);
}

void Batch::make_numbers(const Examples& examples, std::span<const std::int32_t> chosen) {
  const Index width = examples.maker->targets();
  const Index all_targets = std::ssize(chosen) * width;
  const std::int32_t* offsets = data(offsets_);
  const Index positions = offsets[chosen.size()];
  numbers_.resize(2 * all_targets + positions * input_.features);
  const std::span<float> targets = std::span(numbers_).first(all_targets);
  const std::span<float> weights = std::span(numbers_).subspan(all_targets, all_targets);
  const std::span<float> features = std::span(numbers_).subspan(2 * all_targets);
#pragma omp parallel for num_threads(backend_.threads()) if (numbers_.size() > 16'384)
  for (Index at = 0; at < std::ssize(chosen); ++at) {
    examples.maker->make(chosen[at],
                         {features.subspan(offsets[at] * input_.features,
                                           examples.length(chosen[at]) * input_.features),
                          targets.subspan(at * width, width), weights.subspan(at * width, width)});
  }
  features_.resize(positions, input_.features);
  features_.upload(features);
  targets_.resize(std::ssize(chosen), width);
  targets_.upload(targets);
  target_weights_.resize(std::ssize(chosen), width);
  target_weights_.upload(weights);
}

void Batch::list_tokens(const Examples& examples, std::span<const std::int32_t> chosen) {
  const Index limit = examples.lexicon == nullptr ? input_.vocabulary : examples.lexicon->size();
  by_token_ = group(append_tokens(examples, chosen), limit, "token");
  if (examples.lexicon != nullptr) list_pieces(*examples.lexicon);
}

void Batch::list_pieces(const Lexicon& lexicon) {
  lookup_starts_ = append(by_token_.values.size() + 1);
  lookup_members_ = append(0);
  for (Index row = 0; row < by_token_.values.size(); ++row) {
    const std::span<const std::int32_t> pieces = lexicon.pieces(data(by_token_.values)[row]);
    lists_.insert(lists_.end(), pieces.begin(), pieces.end());
    lookup_members_.end += std::ssize(pieces);
    data(lookup_starts_)[row + 1] = lookup_members_.size();
  }
  transpose_lookup();
}

void Batch::list_bags(const Examples& examples, std::span<const std::int32_t> chosen) {
  lookup_starts_ = offsets_;
  lookup_members_ = append_tokens(examples, chosen);
  gather_numbers(examples, examples.weights, chosen, 1);
  numbers_.resize(2 * numbers_.size());
  transpose_lookup();
  bag_weights_.resize(1, std::ssize(numbers_));
  bag_weights_.upload(numbers_);
}

void Batch::transpose_lookup() {
  const Index size = lookup_members_.size();
  const Range copy = append(size);
  std::copy_n(data(lookup_members_), size, data(copy));
  by_table_row_ = group(copy, input_.vocabulary, input_.bag ? "token" : "piece");

  // The groups list entries of S, and must list the rows that those are in.
  std::int32_t* row_of_entry = data(copy);
  const std::int32_t* starts = data(lookup_starts_);
  for (Index row = 0; row + 1 < lookup_starts_.size(); ++row) {
    std::fill(row_of_entry + starts[row], row_of_entry + starts[row + 1], row);
  }
  std::int32_t* members = data(by_table_row_.members);
  for (Index at = 0; at < size; ++at) {
    if (input_.bag) numbers_[size + at] = numbers_[members[at]];
    members[at] = row_of_entry[members[at]];
  }
}

void Batch::gather_numbers(const Examples& examples, std::span<const float> numbers,
                           std::span<const std::int32_t> chosen, Index width) {
  numbers_.clear();
  for (const std::int32_t example : chosen) {
    numbers_.append_range(
        numbers.subspan(examples.offsets[example] * width, examples.length(example) * width));
  }
}

Range Batch::append_tokens(const Examples& examples, std::span<const std::int32_t> chosen) {
  const Index first = std::ssize(lists_);
  for (const std::int32_t example : chosen) {
    const auto own = examples.tokens.subspan(examples.offsets[example], examples.length(example));
    lists_.insert(lists_.end(), own.begin(), own.end());
  }
  return {first, std::ssize(lists_)};
}

// A counting sort. The list's values, which must be below `limit`, give way to their groups.
Batch::Groups Batch::group(Range list, Index limit, const char* what) {
  std::uint32_t highest = 0;  // a negative value is higher than any other
  for (const std::uint32_t value : std::span(data(list), list.size())) {
    highest = std::max(highest, value);
  }
  if (list.size() > 0 && highest >= limit) {
    throw Error(fmt::format("an example has the {} {}, outside the vocabulary of {}", what,
                            static_cast<std::int32_t>(highest), limit));
  }
  if (std::ssize(group_of_value_) < limit) group_of_value_.resize(limit, -1);

  Groups groups = {.group_of = list, .members = append(list.size())};
  groups.values = append(std::min(list.size(), limit) + 1);
  std::int32_t* group_of = data(list);
  std::int32_t* values = data(groups.values);
  std::int32_t count = 0;
  for (Index at = 0; at < list.size(); ++at) {
    // Whether a value is new cannot be predicted, so nothing branches on it.
    std::int32_t& known = group_of_value_[group_of[at]];
    const std::int32_t is_new = known < 0 ? 1 : 0;
    values[count] = group_of[at];
    group_of[at] = known += is_new * (count + 1);
    count += is_new;
  }
  for (Index at = 0; at < count; ++at) group_of_value_[values[at]] = -1;
  groups.values.end = groups.values.begin + count;
  lists_.resize(groups.values.end);

  // Each group's end moves down to its start.
  groups.starts = append(count + 1);
  group_of = data(list);
  std::int32_t* starts = data(groups.starts);
  for (Index at = 0; at < list.size(); ++at) ++starts[group_of[at]];
  std::partial_sum(starts, starts + count + 1, starts);
  for (Index at = list.size() - 1; at >= 0; --at) {
    const std::int32_t place = --starts[group_of[at]];
    data(groups.members)[place] = at;
  }
  return groups;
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
