// With the sparse matrix S of Batch::Lookup:    y = S table      d_table += S^T dy
#include "gatework/core/layers/embedding.hpp"

#include <fmt/format.h>

namespace gatework {

Embedding::Embedding(const Site& site, Settings settings)
    : backend_(site.backend()),
      rows_(site.input.rows),
      table_(site.add({.name = "table",
                       .rows = site.vocabulary,
                       .columns = settings.width,
                       .initialiser = settings.range > 0 ? uniform(settings.range) : zeros(),
                       .trainable = settings.trainable,
                       .sparse = true,
                       .adam = settings.adam})) {}

std::string Embedding::describe() const {
  const Parameter::Settings& table = table_.settings();
  return fmt::format("{} rows{}", fmt::group_digits(table.rows), table.trainable ? "" : ", frozen");
}

void Embedding::forward(const Forward& at) {
  const Batch::Lookup lookup = at.batch.lookup();
  if (lookup.rows.starts == nullptr) {
    backend_.gather_rows(table_.values().view(), lookup.used.device, at.y);
  } else {
    backend_.sum_row_groups(table_.values().view(), lookup.rows, at.y);
  }
}

void Embedding::backward(const Backward& at) {
  if (!at.pass.training) return;
  const Batch::Lookup lookup = at.batch.lookup();
  const Matrix d_table = table_.gradient().view();
  if (lookup.rows.starts == nullptr) {
    backend_.scatter_add_rows(at.dy, lookup.used.device, d_table);
  } else {
    const RowList used = {std::ssize(lookup.used.host), lookup.used.device};
    backend_.add_row_groups(at.dy, lookup.columns, used, d_table);
  }
  table_.touch(lookup.used.host);
}

// The table gets a last row of zeros, which is the one that -1 picks.
onnx::Name Embedding::to_onnx(const Export& at) const {
  onnx::Graph& graph = at.graph;
  onnx::Name rows = graph.node("Gather", {graph.tensor(table_.values(), 1), at.x});
  if (at.bag_weights.empty()) return at.has_pieces ? graph.sum(rows, 2) : rows;
  const onnx::Name weights = graph.node("Unsqueeze", {at.bag_weights, graph.axis(2)});
  return graph.sum(graph.node("Mul", {rows, weights}), 1);
}

}  // namespace gatework
