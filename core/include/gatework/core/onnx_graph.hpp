// Writes an ONNX graph.
#pragma once

#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "gatework/core/tensor.hpp"

namespace gatework::onnx {

enum class Type : std::uint8_t { float32 = 1, int32 = 6, int64 = 7, boolean = 9 };

using Name = std::string;
using Integers = std::vector<Index>;
using Attributes = std::map<std::string, std::variant<Index, std::string, Integers, float>>;
// A number, or a name for one that is known only when the model runs.
using Extent = std::variant<Index, std::string>;

// Each of these returns the name of the value that it adds.
class Graph {
 public:
  Name input(const Name& name, Type type, const std::vector<Extent>& shape);
  Name floats(const Integers& shape, std::span<const float> values);
  Name integers(const Integers& shape, const Integers& values);
  // With some rows of zeros after its own.
  Name tensor(const Tensor& tensor, Index extra_rows = 0);
  Name axis(Index number) { return integers({1}, {number}); }
  Name scalar(float value) { return floats({}, {&value, 1}); }
  Name node(const std::string& operation, const std::vector<Name>& inputs,
            const Attributes& attributes = {});
  // Of a node with several. Those before the `wanted` ones have empty names.
  std::vector<Name> outputs_of(const std::string& operation, const std::vector<Name>& inputs,
                               const Attributes& attributes, Range wanted);
  Name transposed(const Name& x, const Integers& order);
  Name reshaped(const Name& x, const Integers& shape);  // in which 0 keeps an extent
  Name columns(const Name& matrix, Range which);
  Name sum(const Name& x, Index along);
  Name cast(const Name& x, Type type);

  // Makes a value of floats one of the model's outputs.
  void output(const Name& value, const Name& name, const std::vector<Extent>& shape);
  // The whole model's file.
  std::string finish();

 private:
  Name constant(const Integers& shape, Type type, std::span<const std::byte> bytes);

  std::string message_;
  int values_ = 0;
};

}  // namespace gatework::onnx
