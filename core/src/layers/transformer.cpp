#include "gatework/core/layers/transformer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

namespace gatework {

PositionEmbedding::PositionEmbedding(const Site& site, Settings settings)
    : table(site.add({"table", settings.longest, site.sequence_input().width, uniform(0.05F)})),
      norm(site, "", settings.epsilon) {}

void PositionEmbedding::forward(const Forward& at) {
  const ConstMatrix rows = table.values().view();
  const std::span<const std::int32_t> offsets = at.batch.offsets().host;
  copies_.clear();
  for (std::size_t next = 1; next < offsets.size(); ++next) {
    const Index length = offsets[next] - offsets[next - 1];
    if (length > rows.rows) {
      throw Error(fmt::format("the encoder reads up to {} tokens, and a sequence has {}", rows.rows,
                              length));
    }
    copies_.push_back({rows.row_range(0, length), at.y.row_range(offsets[next - 1], length)});
  }
  norm.backend.copy_all(copies_);
  norm.forward(at.x, at.y, at.y);
}

TransformerBlock::TransformerBlock(const Site& site, Settings settings)
    : query(Affine::add(site, site.sequence_input().width, site.input.width, "query_")),
      key(Affine::add(site, site.input.width, site.input.width, "key_")),
      value(Affine::add(site, site.input.width, site.input.width, "value_")),
      mix(Affine::add(site, site.input.width, site.input.width, "mix_")),
      widen(Affine::add(site, site.input.width, settings.inner_width, "widen_")),
      narrow(Affine::add(site, settings.inner_width, site.input.width, "narrow_")),
      attention_norm(site, "attention_", settings.epsilon),
      output_norm(site, "output_", settings.epsilon),
      backend_(site.backend()),
      scratch_(site.scratch),
      settings_(settings) {
  if (settings.heads < 1 || site.input.width % settings.heads != 0) {
    throw Error(site.name + "'s heads do not divide its width");
  }
}

Shape TransformerBlock::output() const {
  return {settings_.first_only ? Rows::sequences : Rows::positions, mix.outputs()};
}

// On a CPU, so few that a batch's values stay in the last cache. Eigen's sums depend on the size.
Index TransformerBlock::batch_positions() const {
  const int shares = backend_.schedule(1) == Schedule::fused ? backend_.threads() : 2;
  return backend_.device() == Device::cpu ? 384 * shares : 16'384;
}

void TransformerBlock::forward(const Forward& at) {
  const Sequences sequences = at.batch.sequences();  // whose lengths are in falling order
  if (sequences.count == 0) return;
  if (sequences.lengths[sequences.count - 1] == 0)
    throw Error("attention needs at least one token");
  Index slot = 0;
  const auto apply = [&](const Affine& affine, ConstMatrix x) {
    const Matrix y = scratch_.matrix(slot++, x.rows, affine.outputs());
    affine.forward(x, y);
    return y;
  };

  // Where only the first position is wanted, the others are needed just as keys and values.
  if (settings_.first_only) backend_.gather_rows(at.x, sequences.offsets, at.y);
  const ConstMatrix x = settings_.first_only ? at.y : at.x;
  const Matrix attended = scratch_.matrix(slot++, x.rows, x.columns);
  backend_.attend({.sequences = sequences.count,
                   .offsets = sequences.offsets,
                   .longest = sequences.lengths[0],
                   .heads = settings_.heads,
                   .one_query = settings_.first_only,
                   .queries = apply(query, x),
                   .keys = apply(key, at.x),
                   .values = apply(value, at.x),
                   .output = attended});
  const Matrix change = apply(mix, attended);
  attention_norm.forward(x, change, at.y);

  const Matrix wide = apply(widen, at.y);
  backend_.gelu(wide);
  narrow.forward(wide, change);
  output_norm.forward(at.y, change, at.y);
}

void UnitLength::forward(const Forward& at) {
  std::vector<float> values = download(backend_, at.x);
  const Matrix rows = {values.data(), at.x.rows, at.x.columns, at.x.columns};
  for (Index row = 0; row < rows.rows; ++row) {
    const std::span vector(rows.row(row), rows.columns);
    const double length =
        std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0));
    for (float& value : vector) value /= std::max(length, 1e-12);
  }
  backend_.upload(rows, at.y);
}

}  // namespace gatework
