// Sums over many rows. They use no atomic additions, whose order would vary from run to run.
#pragma once

#include "gatework/kernels/operations.hpp"
#include "stream.hpp"

namespace gatework::cuda {

// sums += the sum of the matrix's rows
void add_rows(Stream& stream, ConstMatrix matrix, float* sums, Buffer& scratch);

// As in Backend.
void add_squares(Stream& stream, ConstMatrix matrix, RowList rows, float* total, Buffer& scratch);
void sum_row_groups(Stream& stream, ConstMatrix from, RowGroups groups, Matrix to);

}  // namespace gatework::cuda
