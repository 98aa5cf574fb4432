// The operands of a product, as tiles read them: in 32-bit words of one float, two 16-bit integers
// or four 8-bit ones. Words are kept in matrices of floats, whatever they hold.
//
// A sum is taken a block of terms at a time. Within a block, each row of the left operand and each
// column of the right one is divided by a scale of its own, and rounded:
//
//   sum of x[k] w[k]  =  scale of x  *  scale of w  *  sum of round(x[k] / ..) round(w[k] / ..)
//
// So a row's result does not depend on the other rows, and a faint row keeps its digits. A NaN or
// an infinity makes its scale, and with it the results, NaN or infinite.
#pragma once

#include "cpu/lanes.hpp"
#include "gatework/kernels/precision.hpp"

namespace gatework::GATEWORK_ISA {

constexpr Index integer_block_terms = 512;
constexpr Index most_block_words = integer_block_terms / 2;

struct Format {
  Precision precision = Precision::fp32;

  [[nodiscard]] GATEWORK_INLINE bool is_float() const { return precision == Precision::fp32; }
  // Without an instruction for bytes, `int8` has the same values in 16 bits.
  [[nodiscard]] GATEWORK_INLINE int terms_a_word() const {
    if (is_float()) return 1;
    return precision == Precision::int8 ? most_terms_a_word : 2;
  }
  [[nodiscard]] GATEWORK_INLINE Index words(Index terms) const {
    if (is_float()) return terms;
    return terms_a_word() == 4 ? divide_up(terms, 4) : divide_up(terms, 2);
  }
  [[nodiscard]] GATEWORK_INLINE Index block_terms() const {
    return is_float() ? block_depth : integer_block_terms;
  }
  // That a right operand of so many terms takes. Each block of integers is followed by its
  // columns' scales, and then, for bytes, by minus their totals.
  [[nodiscard]] GATEWORK_INLINE Index rows(Index terms) const {
    return is_float() ? terms : words(terms) + 2 * divide_up(terms, integer_block_terms);
  }
};

// Calls work<Terms>() with the terms in a word of an integer format, if the processor has such.
template <int Terms = most_terms_a_word, class Work>
GATEWORK_INLINE void with_integer_terms(Format format, Work work) {
  if constexpr (Terms > 1) {
    if (format.terms_a_word() == Terms) return work.template operator()<Terms>();
    with_integer_terms<Terms / 2>(format, work);
  }
}

// One block of terms of a left operand.
struct RoundedRows {
  Matrix words;  // with room for whole registers in each row
  float* scales = nullptr;
  // The instruction for bytes takes this operand unsigned, so each row has a number added to all
  // its terms. Its sums start from minus that number times their columns' totals, which takes it
  // out.
  std::uint32_t* zeros = nullptr;
};

void quantise_rows(Format format, const float* const* rows, Range terms, RoundedRows to);

// Writes one block of a right operand, whose rows are the terms, into format.rows(..) of `to`.
void pack_block(Format format, ConstMatrix from, Matrix to);
void pack_block(Format format, MatrixView<const Bfloat16> from, Matrix to);

}  // namespace gatework::GATEWORK_ISA
