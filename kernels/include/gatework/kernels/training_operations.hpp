// What training needs of a Backend beside the layers: the losses, the gradient's norm and Adam.
#pragma once

#include "gatework/kernels/row_operations.hpp"

namespace gatework {

// One logit a row means a sigmoid and binary cross-entropy; more mean softmax.
struct CrossEntropy {
  ConstMatrix logits;  // [rows x voters*logits] each voter has its own loss
  Index voters = 1;
  const std::int32_t* labels = nullptr;  // [rows] a negative one gives its row no loss
  const float* class_weights = nullptr;  // a row's loss is multiplied by its label's; none means 1
  float gradient_scale = 1;
  Matrix d_logits;  // out: gradient_scale * d(the row's loss) / d(logits)
  Matrix scores;    // out, [voters*rows x 2]: the loss, then 1 if the label was the likeliest
};

// A row's loss is the mean of its squared or absolute errors.
struct RegressionError {
  ConstMatrix output;
  ConstMatrix targets;
  ConstMatrix weights;  // of each error; none means 1
  bool is_absolute = false;
  float gradient_scale = 1;
  Matrix d_output;  // out: gradient_scale * d(the row's loss) / d(output)
  Matrix scores;    // out, [rows x 2]: the loss, then 0
};

struct SomeRows {
  ConstMatrix matrix;
  RowList rows;
};

// With the bias corrections already folded into `rate` and `epsilon`.
struct AdamCoefficients {
  float rate = 0;
  float mean_gain = 0;    // 1 - beta1
  float square_gain = 0;  // 1 - beta2
  float epsilon = 0;
  float decay = 0;  // AdamW's: the learning rate times the weight decay
};

// Four matrices of one shape. The rows that are updated have their gradient set to zero.
struct AdamUpdate {
  AdamCoefficients coefficients;
  Matrix values;
  Matrix gradient;
  Matrix mean;
  Matrix square;
  RowList rows;
  // If there is one, and its root is above `max_norm`, the gradient is scaled down to match.
  const float* squared_norm = nullptr;
  float max_norm = 0;
};

class TrainingOperations {
 public:
  virtual ~TrainingOperations() = default;
  virtual void cross_entropy(const CrossEntropy& job) = 0;
  virtual void regression_error(const RegressionError& job) = 0;
  // *total += the sum of the squares in some of the gradient's rows
  virtual void add_squares(ConstMatrix gradient, RowList rows, float* total) = 0;
  // *total = the sum of the squares in all the parts. A GPU takes a whole list in one launch.
  virtual void sum_squares(std::span<const SomeRows> parts, float* total) = 0;
  virtual void adam_all(std::span<const AdamUpdate> jobs) = 0;
};

}  // namespace gatework
