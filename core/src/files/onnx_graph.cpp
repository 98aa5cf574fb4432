#include "gatework/core/onnx_graph.hpp"

#include <fmt/core.h>
#include <protozero/pbf_writer.hpp>

#include "gatework/kernels/error.hpp"

namespace gatework::onnx {
namespace {

using protozero::pbf_writer;

constexpr int format_version = 8;
constexpr int operator_set = 17;

// The fields of onnx.proto, each as MESSAGE_FIELD.
enum Field : std::uint8_t {
  // clang-format off
  model_ir_version = 1, model_producer_name = 2, model_producer_version = 3, model_graph = 7,
  model_opset_import = 8, opset_version = 2,
  graph_node = 1, graph_name = 2, graph_initializer = 5, graph_input = 11, graph_output = 12,
  node_input = 1, node_output = 2, node_op_type = 4, node_attribute = 5,
  attribute_name = 1, attribute_float = 2, attribute_int = 3, attribute_string = 4,
  attribute_ints = 8, attribute_type = 20,
  tensor_dims = 1, tensor_data_type = 2, tensor_name = 8, tensor_raw_data = 9,
  value_name = 1, value_type = 2, type_tensor_type = 1, tensor_type_element = 1, tensor_type_shape = 2,
  shape_dimension = 1, dimension_value = 1, dimension_param = 2,
  // clang-format on
};

void declare(pbf_writer value, const Name& name, Type type, const std::vector<Extent>& shape) {
  value.add_string(value_name, name);
  pbf_writer kind(value, value_type);
  pbf_writer tensor(kind, type_tensor_type);
  tensor.add_int32(tensor_type_element, static_cast<int>(type));
  pbf_writer extents(tensor, tensor_type_shape);
  for (const Extent& extent : shape) {
    pbf_writer axis(extents, shape_dimension);
    if (const auto* number = std::get_if<Index>(&extent)) axis.add_int64(dimension_value, *number);
    if (const auto* symbol = std::get_if<Name>(&extent)) axis.add_string(dimension_param, *symbol);
  }
}

void add_attributes(pbf_writer& node, const Attributes& attributes) {
  constexpr int type_codes[] = {2, 3, 7, 1};  // INT, STRING, INTS and FLOAT
  for (const auto& [name, value] : attributes) {
    pbf_writer one(node, node_attribute);
    one.add_string(attribute_name, name);
    if (const auto* number = std::get_if<Index>(&value)) one.add_int64(attribute_int, *number);
    if (const auto* real = std::get_if<float>(&value)) one.add_float(attribute_float, *real);
    if (const auto* text = std::get_if<Name>(&value)) one.add_string(attribute_string, *text);
    if (const auto* list = std::get_if<Integers>(&value)) {
      for (const Index number : *list) one.add_int64(attribute_ints, number);
    }
    one.add_enum(attribute_type, type_codes[value.index()]);
  }
}

}  // namespace

Name Graph::input(const Name& name, Type type, const std::vector<Extent>& shape) {
  pbf_writer graph(message_);
  declare({graph, graph_input}, name, type, shape);
  return name;
}

Name Graph::constant(const Integers& shape, Type type, std::span<const std::byte> bytes) {
  if (message_.size() + bytes.size() > 2'000'000'000) {
    throw Error("the model is past ONNX's limit of 2 GB for one file");
  }
  Name name = fmt::format("constant{}", ++values_);
  pbf_writer graph(message_);
  pbf_writer tensor(graph, graph_initializer);
  for (const Index extent : shape) tensor.add_int64(tensor_dims, extent);
  tensor.add_int32(tensor_data_type, static_cast<int>(type));
  tensor.add_string(tensor_name, name);
  tensor.add_bytes(tensor_raw_data, reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return name;
}

Name Graph::floats(const Integers& shape, std::span<const float> values) {
  return constant(shape, Type::float32, std::as_bytes(values));
}

Name Graph::tensor(const Tensor& tensor, Index extra_rows) {
  std::vector<float> values = tensor.download();
  values.resize(values.size() + extra_rows * tensor.columns());
  return floats({tensor.rows() + extra_rows, tensor.columns()}, values);
}

Name Graph::integers(const Integers& shape, const Integers& values) {
  return constant(shape, Type::int64, std::as_bytes(std::span(values)));
}

Name Graph::node(const std::string& operation, const std::vector<Name>& inputs,
                 const Attributes& attributes) {
  return outputs_of(operation, inputs, attributes, {0, 1})[0];
}

std::vector<Name> Graph::outputs_of(const std::string& operation, const std::vector<Name>& inputs,
                                    const Attributes& attributes, Range wanted) {
  std::vector<Name> names(wanted.begin);
  while (std::ssize(names) < wanted.end) names.push_back(fmt::format("{}{}", operation, ++values_));
  pbf_writer graph(message_);
  pbf_writer node(graph, graph_node);
  for (const Name& input : inputs) node.add_string(node_input, input);
  for (const Name& name : names) node.add_string(node_output, name);
  node.add_string(node_op_type, operation);
  add_attributes(node, attributes);
  return names;
}

Name Graph::transposed(const Name& x, const Integers& order) {
  return node("Transpose", {x}, {{"perm", order}});
}

Name Graph::reshaped(const Name& x, const Integers& shape) {
  return node("Reshape", {x, integers({std::ssize(shape)}, shape)});
}

Name Graph::columns(const Name& matrix, Range which) {
  return node("Slice", {matrix, integers({1}, {which.begin}), integers({1}, {which.end}), axis(1)});
}

Name Graph::sum(const Name& x, Index along) {
  return node("ReduceSum", {x, axis(along)}, {{"keepdims", Index{0}}});
}

Name Graph::cast(const Name& x, Type type) {
  return node("Cast", {x}, {{"to", static_cast<Index>(type)}});
}

void Graph::output(const Name& value, const Name& name, const std::vector<Extent>& shape) {
  pbf_writer graph(message_);
  {
    pbf_writer node(graph, graph_node);
    node.add_string(node_input, value);
    node.add_string(node_output, name);
    node.add_string(node_op_type, "Identity");
  }
  declare({graph, graph_output}, name, Type::float32, shape);
}

std::string Graph::finish() {
  pbf_writer(message_).add_string(graph_name, "network");
  std::string bytes;
  pbf_writer model(bytes);
  model.add_int64(model_ir_version, format_version);
  model.add_string(model_producer_name, "gatework");
  model.add_string(model_producer_version, GATEWORK_VERSION);
  model.add_message(model_graph, message_);
  pbf_writer(model, model_opset_import).add_int64(opset_version, operator_set);
  return bytes;
}

}  // namespace gatework::onnx
