#include "gatework/core/layers/projection_cache.hpp"

#include <algorithm>
#include <utility>

namespace gatework {

ProjectionCache::ProjectionCache(const Parameters& parameters, Index vocabulary)
    : parameters_(parameters),
      vocabulary_(vocabulary),
      table_(parameters.backend()),
      device_lists_(parameters.backend()),
      missing_x_(parameters.backend()) {}

Projection ProjectionCache::project(const Affine& affine, const Batch& batch, ConstMatrix x) {
  // In bytes. Where products are cheap, a rarer token is projected as soon as it is fetched.
  const Index budget = affine.backend.precision() == Precision::fp32 ? 64 << 20 : 32 << 20;
  const std::span<const std::int32_t> tokens = batch.tokens().host;
  const Index capacity = std::min<Index>(vocabulary_, budget / (affine.outputs() * sizeof(float)));
  const Index rare = std::ranges::count_if(tokens, [=](Index token) { return token >= capacity; });
  if (table_.rows() < capacity + rare || version_ != parameters_.version() ||
      lexicon_ != batch.lexicon() || precision_ != affine.backend.precision()) {
    table_.resize(std::max(table_.rows(), capacity + 2 * rare + capacity / 4), affine.outputs());
    kept_row_.assign(capacity, -1);
    kept_ = 0;
    version_ = parameters_.version();
    lexicon_ = batch.lexicon();
    precision_ = affine.backend.precision();
  }

  // Tokens that are not in the table get the rows after its end, those worth keeping first.
  const Index first_new = kept_;
  lists_.clear();
  table_row_.resize(tokens.size());
  for (Index row = 0; row < x.rows; ++row) {
    if (tokens[row] >= capacity) continue;
    if (kept_row_[tokens[row]] < 0) {
      kept_row_[tokens[row]] = kept_++;
      lists_.push_back(row);
    }
    table_row_[row] = kept_row_[tokens[row]];
  }
  for (Index row = 0; row < x.rows; ++row) {
    if (tokens[row] < capacity) continue;
    table_row_[row] = first_new + std::ssize(lists_);
    lists_.push_back(row);
  }
  const Index missing = std::ssize(lists_);
  for (const std::int32_t row : batch.token_rows().host) lists_.push_back(table_row_[row]);

  // If this throws, the rows just promised were never filled.
  const std::uint64_t version = std::exchange(version_, 0);
  const std::int32_t* lists = upload(affine.backend, lists_, device_lists_);
  affine.backend.gather_rows(x, lists, missing_x_.resize(missing, x.columns));
  affine.forward(missing_x_.view(), table_.view().row_range(first_new, missing));
  version_ = version;
  return {table_.view(), lists + missing};
}

}  // namespace gatework
