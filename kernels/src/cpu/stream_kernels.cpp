// With one row there is no tile to fill, and a step is bound by how long its chains of arithmetic
// are, or by how fast its weights can be read.
#include "gatework/kernels/stream_kernels.hpp"

#include "cpu/panels.hpp"
#include "gatework/kernels/maths/normalisation.hpp"
#include "gatework/kernels/maths/pooling.hpp"
#include "gatework/kernels/maths/recurrent_step.hpp"

namespace gatework::GATEWORK_ISA {
namespace {

using maths::Gates;

// sums + x weights, where each term has a row of the weights. The terms are dealt out to several
// chains of sums, so that no multiply-add has to wait for the one before it.
template <std::size_t Vectors>
GATEWORK_INLINE Gates<Vector, Vectors> add_product(Gates<Vector, Vectors> sums, const float* x,
                                                   std::size_t terms, const float* weights,
                                                   Index stride) {
  const auto add_term = [&](Gates<Vector, Vectors>& chain) __attribute__((always_inline)) {
    const Vector term(*x++);
#pragma GCC unroll 4
    for (std::size_t v = 0; v < Vectors; ++v) {
      chain[v] =
          maths::multiply_add(term, Vector::load_aligned(weights + v * vector_size), chain[v]);
    }
    weights += stride;
  };
#pragma GCC unroll 1
  for (std::size_t odd = terms % 4; odd > 0; --odd) add_term(sums);
  if (terms < 4) return sums;
  constexpr int chains = Vectors > 2 ? 2 : 4;
  Gates<Vector, Vectors> chain[chains];
  for (auto& one : chain) one.fill(0.0F);
  chain[0] = sums;
#pragma GCC unroll 1
  for (std::size_t fours = terms / 4; fours > 0; --fours) {
#pragma GCC unroll 4
    for (int next = 0; next < 4; ++next) add_term(chain[next % chains]);
  }
  using maths::operator+;
  if constexpr (chains == 4) return (chain[0] + chain[1]) + (chain[2] + chain[3]);
  return chain[0] + chain[1];
}

// The panel that starts at this column, or as many of its vectors as it has.
template <int Vectors = panel_vectors>
GATEWORK_INLINE void multiply_floats(const StreamStage& stage, float* memory, Index first) {
  if constexpr (Vectors > 1) {
    if (stage.y.size() - first <= (Vectors - 1) * vector_size) {
      return multiply_floats<Vectors - 1>(stage, memory, first);
    }
  }
  const Lanes whole(0, vector_size);
  const auto [x, weights] = stage.input;
  Gates<Vector, Vectors> sums;
  sums.fill(0.0F);
  if (stage.bias != nullptr)
    sums = maths::load_gates<Vectors>(whole, stage.bias + first, vector_size);
  sums = add_product(sums, memory + x.begin, x.size(), weights + first * x.size(), panel_width);
  maths::store_gates<Vectors>(whole, memory + stage.y.begin + first, vector_size, sums);
}

[[gnu::noinline]] void multiply_integers(const StreamStage& stage, float* memory, bool in_reverse) {
  const Panels panels = {.format = {stage.precision},
                         .matrices = 1,
                         .depth = stage.input.x.size(),
                         .columns = stage.y.size(),
                         .data = const_cast<float*>(stage.input.weights)};
  const float* x = memory + stage.input.x.begin;
  Prefetches none;
  multiply(panels,
           {.left = &x,
            .chosen = {0, panels.count()},
            .bias = stage.bias,
            .result = {memory + stage.y.begin, 1, panels.columns, 0},
            .in_reverse = in_reverse},
           none);
}

[[gnu::noinline]] void run_product(const StreamStage& stage, float* memory, bool in_reverse) {
  if (stage.precision != Precision::fp32) return multiply_integers(stage, memory, in_reverse);
  const Index panels = divide_up(stage.y.size(), panel_width);
  for (Index turn = 0; turn < panels; ++turn) {
    multiply_floats(stage, memory, (in_reverse ? panels - 1 - turn : turn) * panel_width);
  }
}

// A register's worth of units at a time, so that their gates open while the next ones' sums are
// taken.
template <class Cell>
[[gnu::noinline]] void run_cell(const StreamStage& stage, float* memory, bool in_reverse) {
  using maths::operator+;
  using Sums = Gates<Vector, Cell::gates>;
  const Index hidden = stage.y.size();
  const Index registers = divide_up(hidden, vector_size);
  float* h = memory + stage.y.begin;
  float* c = memory + stage.carried;
  float* next_h = registers == 1 ? h : memory + stage.next_h;
  for (Index turn = 0; turn < registers; ++turn) {
    const Lanes units((in_reverse ? registers - 1 - turn : turn) * vector_size, hidden);
    const auto plus = [&](Sums sums, StreamProduct product) __attribute__((always_inline)) {
      const auto [x, weights] = product;
      if (weights == nullptr)
        return sums + maths::load_gates<Cell::gates>(units, memory + x.begin, hidden);
      return add_product(sums, memory + x.begin, x.size(),
                         weights + units.first() * Cell::gates * x.size(),
                         Cell::gates * vector_size);
    };
    Sums zeros;
    zeros.fill(0.0F);
    const Sums from_x =
        plus(maths::load_gates<Cell::gates>(units, stage.bias, hidden), stage.input);
    const auto values =
        maths::open_gates<Cell>(stage.reset_bias, units, from_x, plus(zeros, stage.recurrent));
    const maths::CellState<Vector> next = Cell::forward(values, units.load(c));
    units.store(next_h, next.h);
    if (c != h) units.store(c, next.c);
  }
  if (registers > 1) copy_row(next_h, hidden, h);
}

// A float counts to 16 million, from where on the mean is of about that many of the latest steps.
void run_pooling(const StreamStage& stage, const float* x, float* y, float& steps) {
  steps += 1;
  for_each_lanes({0, stage.y.size()}, [&, share = Vector(1 / steps)](Lanes lanes) {
    const Vector value = lanes.load(x);
    const Vector so_far = steps == 1 ? value : lanes.load(y);
    lanes.store(y, stage.summary == Summary::mean
                       ? maths::multiply_add(share, value - so_far, so_far)
                       : maths::combine(Summary::maximum, so_far, value));
  });
}

[[gnu::noinline]] void run_other(const StreamStage& stage, float* memory) {
  const float* x = memory + stage.input.x.begin;
  float* y = memory + stage.y.begin;
  const Index width = stage.y.size();
  if (stage.operation == StreamStage::Operation::pooling) {
    run_pooling(stage, x, y, memory[stage.carried]);
  } else if (stage.operation == StreamStage::Operation::normalisation) {
    maths::normalise_row<RowOfLanes>(
        {{x, 1, width}, {}, stage.scale, stage.bias, stage.epsilon, {y, 1, width}}, 0);
  } else {
    for_each_lanes({0, width}, [&](Lanes lanes) {
      lanes.store(y, maths::activate(stage.function, lanes.load(x)));
    });
  }
}

void step_stream(const StreamStage* stages, Index count, float* memory, bool in_reverse) {
  const FlushDenormals mode;
  for (const StreamStage* stage = stages; stage < stages + count; ++stage) {
    if (stage->operation == StreamStage::Operation::product) {
      run_product(*stage, memory, in_reverse);
    } else if (stage->operation == StreamStage::Operation::cell) {
      maths::with_cell(stage->cell, [&]<class Cell>(Cell /*any*/) {
        run_cell<Cell>(*stage, memory, in_reverse);
      });
    } else {
      run_other(*stage, memory);
    }
  }
}

const float* pack_product(ConstMatrix weights, Precision precision, PackedCopy& to) {
  return pack_columns({}, {precision}, {weights, &to}).data;
}

// For each register's worth of units and each term, a whole register of each gate.
const float* pack_cell(ConstMatrix weights, Index hidden, PackedCopy& to) {
  const Index columns = weights.columns / hidden * divide_up(hidden, vector_size) * vector_size;
  auto* packed = to.buffer.reserve<float>(weights.rows * columns);
  float* next = packed;
  for (Index first = 0; first < hidden; first += vector_size) {
    for (Index term = 0; term < weights.rows; ++term) {
      for (Index gate = 0; gate < weights.columns; gate += hidden, next += vector_size) {
        Lanes(first, hidden).load(weights.row(term) + gate).store_aligned(next);
      }
    }
  }
  return packed;
}

}  // namespace

StreamKernels make_stream_kernels() { return {pack_product, pack_cell, step_stream}; }

}  // namespace gatework::GATEWORK_ISA
