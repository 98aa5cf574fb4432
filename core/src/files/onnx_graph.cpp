#include "gatework/core/onnx_graph.hpp"

#include <fmt/core.h>
#include <protozero/pbf_writer.hpp>

#include "gatework/kernels/error.hpp"

namespace gatework::onnx {
namespace {

using protozero::pbf_writer;

constexpr int graph_node = 1;
constexpr int graph_name = 2;
constexpr int graph_initializer = 5;
constexpr int graph_input = 11;
constexpr int graph_output = 12;

void declare(pbf_writer value, const Name& name, Type type, const std::vector<Extent>& shape) {
  value.add_string(1, name);
  pbf_writer kind(value, 2);
  pbf_writer tensor(kind, 1);
  tensor.add_int32(1, static_cast<int>(type));
  pbf_writer extents(tensor, 2);
  for (const Extent& extent : shape) {
    pbf_writer dimension(extents, 1);
    if (const auto* number = std::get_if<Index>(&extent)) dimension.add_int64(1, *number);
    if (const auto* symbol = std::get_if<std::string>(&extent)) dimension.add_string(2, *symbol);
  }
}

void add_attributes(pbf_writer& node, const Attributes& attributes) {
  constexpr int type_codes[] = {2, 3, 7};  // INT, STRING and INTS
  for (const auto& [name, value] : attributes) {
    pbf_writer attribute(node, 5);
    attribute.add_string(1, name);
    if (const auto* number = std::get_if<Index>(&value)) attribute.add_int64(3, *number);
    if (const auto* text = std::get_if<std::string>(&value)) attribute.add_string(4, *text);
    if (const auto* list = std::get_if<Integers>(&value)) {
      for (const Index number : *list) attribute.add_int64(8, number);
    }
    attribute.add_enum(20, type_codes[value.index()]);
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
  for (const Index extent : shape) tensor.add_int64(1, extent);
  tensor.add_int32(2, static_cast<int>(type));
  tensor.add_string(8, name);
  tensor.add_bytes(9, reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return name;
}

Name Graph::floats(const Integers& shape, std::span<const float> values) {
  return constant(shape, Type::float32, std::as_bytes(values));
}

Name Graph::integers(const Integers& shape, const Integers& values) {
  return constant(shape, Type::int64, std::as_bytes(std::span(values)));
}

Name Graph::node(const char* operation, const std::vector<Name>& inputs,
                 const Attributes& attributes, int skipped) {
  Name name = fmt::format("{}{}", operation, ++values_);
  pbf_writer graph(message_);
  pbf_writer node(graph, graph_node);
  for (const Name& input : inputs) node.add_string(1, input);
  for (int output = 0; output < skipped; ++output) node.add_string(2, "");
  node.add_string(2, name);
  node.add_string(4, operation);
  add_attributes(node, attributes);
  return name;
}

std::string Graph::finish(const Name& value, const Name& name, const std::vector<Extent>& shape) {
  pbf_writer graph(message_);
  {
    pbf_writer node(graph, graph_node);
    node.add_string(1, value);
    node.add_string(2, name);
    node.add_string(4, "Identity");
  }
  graph.add_string(graph_name, "classifier");
  declare({graph, graph_output}, name, Type::float32, shape);

  std::string bytes;
  pbf_writer model(bytes);
  model.add_int64(1, 8);  // the version of the format
  model.add_string(2, "gatework");
  model.add_string(3, GATEWORK_VERSION);
  model.add_message(7, message_);
  pbf_writer(model, 8).add_int64(2, 17);
  return bytes;
}

}  // namespace gatework::onnx
