// Sums over many rows, each in one launch. They use no atomic additions, whose order would vary
// from run to run.
#pragma once

#include <span>

#include "gatework/kernels/backend.hpp"
#include "stream.hpp"

namespace gatework::cuda {

// sums += the sum of the matrix's rows
void add_rows(Stream& stream, ConstMatrix matrix, float* sums, Buffer& scratch);

struct Total {
  float* total;
  bool adds;  // to what is there, or else replaces it
};

// The sum of the squares in all the parts, of which there is at least one.
void sum_squares(Stream& stream, std::span<const SomeRows> parts, Total result, Buffer& scratch);

// As in Backend.
void sum_row_groups(Stream& stream, ConstMatrix from, RowGroups groups, Matrix to);
void add_row_groups(Stream& stream, ConstMatrix from, RowGroups groups, RowList rows, Matrix to);

// A layer with as few outputs as a classifier's last one is too little work for cuBLAS and a second
// launch for the bias. These do both in one, and are otherwise as `project` and `add_gradients`.
inline bool is_narrow(ConstMatrix outputs) { return outputs.columns <= 8; }
void project_narrow(Stream& stream, ConstMatrix x, ConstMatrix weights, const float* bias,
                    Matrix y);
void add_narrow_gradients(Stream& stream, ConstMatrix x, ConstMatrix dy, Matrix d_weights,
                          float* d_bias, Buffer& scratch);

}  // namespace gatework::cuda
