#include "cpu/panels.hpp"

namespace gatework::GATEWORK_ISA {
namespace {

// Calls fill(matrix, the panel's first column, terms, block) for each block of each panel, unless
// the copy is fresh.
template <class Fill>
Panels refresh(ThreadPool pool, PackedCopy& copy, Panels panels, Fill fill) {
  const Index floats = panels.count() * panels.floats_each();
  panels.data = copy.buffer.reserve<float>(floats);
  if (copy.fresh && copy.precision == panels.format.precision) return panels;
  pool.for_each_row(panels.count(), panels.count() * panels.depth * panel_width, [&](Index at) {
    const Index matrix = at / panels.per_matrix();
    const Index index = at % panels.per_matrix();
    for (Range terms; terms.end < panels.depth;) {
      terms = panels.block_from(terms.end);
      fill(matrix, index * panel_width, terms, panels.block(matrix, index, terms));
    }
  });
  copy.fresh = true;
  copy.precision = panels.format.precision;
  return panels;
}

// Room for one block of some rows, as integers. They start in different sets of the cache.
template <Index Rows>
struct IntegerRows {
  alignas(64) float words[Rows * (most_block_words + line_size)];
  float scales[Rows];
  std::uint32_t zeros[Rows];

  Matrix view(Index rows, Index width) {
    return {words, rows, width, divide_up(width, line_size) * line_size | line_size};
  }
};

// One block of terms of some panels, from left rows in the panels' own format.
GATEWORK_INLINE void multiply_block(const Panels& panels, const RowsTimesPanels& product,
                                    Range terms, Range all_terms, PanelProduct tiles,
                                    Prefetches& prefetches) {
  for (Index taken = 0; taken < product.chosen.size(); ++taken) {
    const Index turn = product.in_reverse ? product.chosen.size() - 1 - taken : taken;
    tiles.right = panels.block(product.matrix, product.chosen.begin + turn, terms);
    tiles.result = product.result.column_range(turn * panel_width, tiles.right.columns);
    const ConstMatrix bias = {product.bias == nullptr ? nullptr
                                                      : product.bias + turn * panel_width};
    tiles.start = terms.begin == 0 ? bias : tiles.result;
    if (product.is_far) {
      // The block after this one. The last of all is followed by the next panel's first.
      const bool wraps = turn + 1 == product.chosen.size() && terms.end < all_terms.end;
      const Index next = wraps ? product.chosen.begin : product.chosen.begin + turn + 1;
      const Index term =
          wraps ? terms.end : (next == product.chosen.end ? all_terms.begin : terms.begin);
      tiles.ahead = next < panels.per_matrix()
                        ? panels.block(product.matrix, next, panels.block_from(term)).data
                        : nullptr;
    }
    multiply_panel(tiles, prefetches);
  }
}

}  // namespace

// Four by four where it can, with the compiler's own vectors: xsimd 8 has no transposition.
void transpose(ConstMatrix from, Matrix to) {
  using Four = float __attribute__((vector_size(16), aligned(4), may_alias));
  const Index whole_rows = from.rows / 4 * 4;
  const Index whole_columns = from.columns / 4 * 4;
  for (Index k = 0; k < whole_columns; k += 4) {
    for (Index r = 0; r < whole_rows; r += 4) {
      const auto in = [&](Index row) {
        return *reinterpret_cast<const Four*>(from.row(r + row) + k);
      };
      const auto out = [&](Index row, Four values) {
        *reinterpret_cast<Four*>(to.row(k + row) + r) = values;
      };
      const Four top_left = __builtin_shufflevector(in(0), in(1), 0, 4, 1, 5);
      const Four top_right = __builtin_shufflevector(in(0), in(1), 2, 6, 3, 7);
      const Four bottom_left = __builtin_shufflevector(in(2), in(3), 0, 4, 1, 5);
      const Four bottom_right = __builtin_shufflevector(in(2), in(3), 2, 6, 3, 7);
      out(0, __builtin_shufflevector(top_left, bottom_left, 0, 1, 4, 5));
      out(1, __builtin_shufflevector(top_left, bottom_left, 2, 3, 6, 7));
      out(2, __builtin_shufflevector(top_right, bottom_right, 0, 1, 4, 5));
      out(3, __builtin_shufflevector(top_right, bottom_right, 2, 3, 6, 7));
    }
  }
  for (Index k = 0; k < from.columns; ++k) {
    for (Index r = k < whole_columns ? whole_rows : 0; r < from.rows; ++r)
      to.row(k)[r] = from.row(r)[k];
  }
}

Panels pack_columns(ThreadPool pool, Format format, const Weights& weights) {
  const ConstMatrix w = weights.values;
  const auto fill = [&](Index /*matrix*/, Index first, Range terms, Matrix block) {
    pack_block(format, w.row_range(terms.begin, terms.size()).column_range(first, block.columns),
               block);
  };
  return refresh(pool, *weights.for_forward, {format, 1, w.rows, w.columns}, fill);
}

Panels pack_transposed(ThreadPool pool, Format format, const Weights& weights, Index matrices) {
  const ConstMatrix w = weights.values;
  const Index rows = w.rows / matrices;
  const auto fill = [&](Index matrix, Index first, Range terms, Matrix block) {
    const ConstMatrix some = w.row_range(matrix * rows + first, block.columns);
    if (format.is_float()) return transpose(some.column_range(terms.begin, terms.size()), block);
    const float* starts[panel_width];
    for (Index r = 0; r < some.rows; ++r) starts[r] = some.row(r);
    IntegerRows<panel_width> room;
    const Matrix words = room.view(some.rows, block.rows);
    quantise_rows(format, starts, terms, {words, block.row(block.rows)});
    transpose(words, block);
  };
  return refresh(pool, *weights.for_backward, {format, matrices, w.columns, rows}, fill);
}

Panels pack_gates(ThreadPool pool, Format format, const Weights& weights, Index hidden) {
  const ConstMatrix w = weights.values;
  const Index gates = w.columns / hidden;
  const auto fill = [&](Index direction, Index first, Range terms, Matrix block) {
    const ConstMatrix some = w.row_range(direction * hidden + terms.begin, terms.size());
    for (Index done = 0; done < block.columns;) {
      // The last units may be too few for a register, and one of their gates may span two panels.
      const Index first_unit = (first + done) / (gates * vector_size) * vector_size;
      const Index units = std::min(vector_size, hidden - first_unit);
      const Index within = first + done - gates * first_unit;
      const Index source = within / units * hidden + first_unit + within % units;
      const Index count = std::min(units - within % units, block.columns - done);
      pack_block(format, some.column_range(source, count), block.column_range(done, count));
      done += count;
    }
  };
  const Index together = panel_vectors % gates == 0 ? 1 : gates;
  return refresh(pool, *weights.for_forward, {format, w.rows / hidden, hidden, w.columns, together},
                 fill);
}

void multiply(const Panels& panels, const RowsTimesPanels& product, Prefetches& prefetches) {
  multiply_terms(panels, product, {0, panels.depth}, prefetches);
}

void multiply_terms(const Panels& panels, const RowsTimesPanels& product, Range all_terms,
                    Prefetches& prefetches) {
  const Format format = panels.format;
  IntegerRows<most_left_rows> room;
  const float* left[most_left_rows];
  for (Range terms = {0, all_terms.begin}; terms.end < all_terms.end;) {
    terms = panels.block_from(terms.end);
    PanelProduct tiles = {.format = format, .left = product.left, .left_offset = terms.begin};
    if (!format.is_float()) {
      const Matrix words = room.view(product.result.rows, format.words(terms.size()));
      quantise_rows(format, product.left, terms, {words, room.scales, room.zeros});
      for (Index r = 0; r < words.rows; ++r) left[r] = words.row(r);
      tiles = {
          .format = format, .left = left, .left_scales = room.scales, .left_zeros = room.zeros};
    }
    multiply_block(panels, product, terms, all_terms, tiles, prefetches);
  }
}

}  // namespace gatework::GATEWORK_ISA
