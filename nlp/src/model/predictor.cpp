#include "gatework/nlp/predictor.hpp"

#include <utility>

namespace gatework {

constexpr std::int64_t only_row[] = {0};

Predictor::Predictor(const Model& model, Backend& backend)
    : model_(static_cast<const ModelDescription&>(model)),
      backend_(&backend),
      tokenizer_(model.recipe.reading_rules()),
      workspace_(model.featurizer->workspace(&backend)),
      scorer_(model.scorer->replica(backend)) {}

void Predictor::add(const Example& example) {
  constexpr std::int32_t most_forms = 500'000;  // bounds the memory of an endless stream
  const Vocabulary& forms = tokenizer_.forms();
  if (waiting_.size() == 0 &&
      (forms.size() > most_forms || forms.bytes() > std::size_t{32} * most_forms)) {
    tokenizer_ = Tokenizer(model_.recipe.reading_rules());
    workspace_ = model_.featurizer->workspace(backend_);
  }
  waiting_.add(example, tokenizer_, model_.schema.separate_columns);
}

bool Predictor::has_full_batch() const {
  std::size_t tokens = 0;
  for (const TokenRows& column : waiting_.columns) tokens += column.tokens.size();
  const bool is_slow = model_.featurizer->encoder() != nullptr;
  return tokens >= 1 << 17 || waiting_.size() >= (is_slow ? 256 : 4096);
}

EncodedRows Predictor::take() {
  const Corpus corpus = std::exchange(waiting_, {});
  return workspace_->encode({corpus, tokenizer_.forms(), all_rows(corpus)}, {});
}

Votes Predictor::logits(const EncodedRows& rows) {
  Votes votes = scorer_->calibration().combine(scorer_->votes(rows.view()));
  if (votes.columns != 2) return votes;
  Votes differences;
  for (std::size_t at = 0; at < votes.logits.size(); at += 2) {
    differences.logits.push_back(votes.logits[at + 1] - votes.logits[at]);
  }
  return differences;
}

Reading Predictor::read_closely(const Example& example, std::span<const std::string_view> given) {
  add(example);
  Reading reading = {std::exchange(waiting_, {})};
  const ChosenRows row = {reading.corpus, tokenizer_.forms(), only_row};
  for (std::size_t column = 0; column < reading.corpus.columns.size(); ++column) {
    reading.traces.push_back(workspace_->trace(row, column));
  }
  reading.rows = workspace_->encode(row, {});
  reading.spans.resize(reading.traces.size());
  for (std::size_t column = 0; column < given.size(); ++column) {
    std::vector<Span>& spans = reading.spans[model_.schema.separate_columns ? column : 0];
    for (const Range bytes : tokenizer_.locate(given[column])) spans.push_back({column, bytes});
  }
  for (std::size_t column = 0; column < reading.spans.size(); ++column) {
    reading.spans[column].resize(reading.corpus.columns[column].tokens.size());
  }
  return reading;
}

std::vector<float> Predictor::contrast(Index label, Index rival) const {
  const Index classes = std::ssize(model_.schema.classes);
  const std::vector<float> matrix = scorer_->calibration().matrix(model_.recipe.logits(classes));
  std::vector<float> weights;
  for (std::size_t row = 0; row < matrix.size(); row += classes) {
    weights.push_back(matrix[row + label] - matrix[row + rival]);
  }
  return weights;
}

Attribution Predictor::attribute(const Reading& reading, Index label, Index rival) {
  Attribution found = scorer_->attribute(reading.rows.view(), contrast(label, rival));
  found.shares = workspace_->spread({reading.corpus, tokenizer_.forms(), only_row}, reading.rows,
                                    found.shares);
  return found;
}

}  // namespace gatework
