// One step of one sequence through a whole network, on the calling thread. The network is a list of
// stages, which read and write places in one array of floats that is the stream's own.
#pragma once

#include "gatework/kernels/recurrence.hpp"

namespace gatework {

constexpr Index stream_line = 16;  // floats in a cache line, to which that array is aligned

// x times some weights. Without weights, x is the product already, from an earlier stage.
struct StreamProduct {
  Range x;
  const float* weights = nullptr;
};

// Ranges and indices are places in the array.
struct StreamStage {
  enum class Operation : std::uint8_t {
    product,        // y = input + bias. y starts a cache line, and whole ones are written
    cell,           // y is h, and `carried` any c. `input` is x W, and `recurrent` is h U
    activation,     // y = function(input.x)
    normalisation,  // `scale` and `bias` are its weights
    pooling,        // y = the summary of input.x so far; `carried` counts the steps
  };

  Operation operation = Operation::product;
  StreamProduct input;
  Range y;
  StreamProduct recurrent;
  Index carried = 0;
  Index next_h = 0;  // room for it while the last one is still being read

  // Any may be null. They are laid out as Buffer::reserve_matrix does it.
  const float* bias = nullptr;
  const float* reset_bias = nullptr;
  const float* scale = nullptr;

  Precision precision = Precision::fp32;  // of a product
  Cell cell = Cell::lstm;
  Activation function = Activation::tanh;
  Summary summary = Summary::mean;
  float epsilon = 0;
};

struct StreamKernels {
  // Weights for a product, and for a cell of this hidden size. They are put in `to`.
  const float* (*pack_product)(ConstMatrix weights, Precision precision, PackedCopy& to);
  const float* (*pack_cell)(ConstMatrix weights, Index hidden, PackedCopy& to);
  // `in_reverse` changes only the order in which weights are read. If it alternates, each step
  // starts with the weights that the last one left in the cache.
  void (*step)(const StreamStage* stages, Index count, float* memory, bool in_reverse);
};

// For one of the `instruction_sets`, or by default for that of a CPU's Backend.
StreamKernels stream_kernels(const std::string& instruction_set = {});

}  // namespace gatework
