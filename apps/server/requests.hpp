// The bodies of requests, as work for a classifier.
#pragma once

#include "gatework/nlp/classifier.hpp"
#include "server/http.hpp"

namespace gatework::server {

struct Work {
  enum class Kind : std::uint8_t { predictions, explanations, verdict_page, gates_page };

  Kind kind = Kind::predictions;
  std::vector<std::vector<std::string>> examples;  // each has a text for each column
  bool uses_encoder = false;

  [[nodiscard]] Texts texts(std::size_t example) const {
    return {examples[example].begin(), examples[example].end()};
  }
  // Roughly, in bytes of text for an LSTM to predict.
  [[nodiscard]] std::size_t cost(std::size_t example) const;
};

// These throw a Refusal.
Work read_json(const Request& request, const Classifier& classifier);
Work read_form(const Request& request, const Classifier& classifier, Work::Kind kind);

// The name of a column's field in the form.
std::string field_name(std::size_t column);

}  // namespace gatework::server
