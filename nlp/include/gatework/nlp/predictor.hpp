// One thread's working memory for one Model: a tokenizer, a workspace and a replica of its Scorer.
#pragma once

#include "gatework/nlp/model.hpp"

namespace gatework {

// Bytes of one of an example's texts.
struct Span {
  std::size_t column = 0;
  Range bytes;
};

// One example as a model reads it.
struct Reading {
  Corpus corpus;
  EncodedRows rows;
  // For each of the corpus's columns:
  std::vector<std::vector<Span>> spans;  // of its tokens
  std::vector<TokenTrace> traces;
};

class Predictor {
 public:
  // The Backend must be of the same kind as the model's own, and both must outlive it.
  Predictor(const Model& model, Backend& backend);

  // Examples wait, as tokens, until they are taken together.
  void add(const Example& example);
  [[nodiscard]] bool has_full_batch() const;
  EncodedRows take();
  // After a failure, some may be left.
  void drop_waiting() { waiting_ = Corpus(); }
  // Calibrated, with one logit for two classes.
  Votes logits(const EncodedRows& rows);

  // The texts are as they were given. Throws if the model has an [encoder].
  Reading read_closely(const Example& example, std::span<const std::string_view> given);
  // What each of the Scorer's votes counts for in the log-odds of one class against another.
  [[nodiscard]] std::vector<float> contrast(Index label, Index rival) const;
  // Each token's share of those log-odds, by column.
  Attribution attribute(const Reading& reading, Index label, Index rival);

  [[nodiscard]] const std::shared_ptr<Scorer>& scorer() { return scorer_; }

 private:
  ModelDescription model_;
  Backend* backend_;
  Tokenizer tokenizer_;
  std::unique_ptr<Featurizer::Workspace> workspace_;
  Corpus waiting_;
  std::shared_ptr<Scorer> scorer_;
};

}  // namespace gatework
