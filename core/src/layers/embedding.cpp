#include "gatework/core/layers/embedding.hpp"

#include <fmt/core.h>

namespace gatework {

Embedding::Embedding(const Site& site, Settings settings)
    : backend_(site.backend()),
      table_(site.add({.name = "table",
                       .rows = site.vocabulary,
                       .columns = settings.width,
                       .initialiser = uniform(0.05F),
                       .trainable = settings.trainable,
                       .sparse = true})) {}

std::string Embedding::describe() const {
  const Parameter::Settings& table = table_.settings();
  return fmt::format("{} tokens{}", table.rows, table.trainable ? "" : ", frozen");
}

void Embedding::forward(const Forward& at) {
  backend_.gather_rows(table_.values().view(), at.batch.tokens().device, at.y);
}

void Embedding::backward(const Backward& at) {
  backend_.scatter_add_rows(at.dy, at.batch.tokens().device, table_.gradient().view());
  table_.touch(at.batch.tokens().host);
}

}  // namespace gatework
