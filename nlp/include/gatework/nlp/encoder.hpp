// From a corpus's tokens to what a network reads.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "gatework/core/examples.hpp"
#include "gatework/nlp/corpus.hpp"
#include "gatework/nlp/recipe.hpp"

namespace gatework {

// What a model learns of its training rows before any training.
struct Dictionary {
  std::vector<Vocabulary> vocabularies;  // for each column that is read apart: the embedding's rows
  std::vector<float> idf;  // for each row of the n-grams' table; 0 if no training row has it

  // Of all the vocabularies.
  [[nodiscard]] Index entries() const;
};

// `forms` are those of the tokenizer that read the corpus.
Dictionary build_dictionary(const Recipe& recipe, const Corpus& corpus, const Vocabulary& forms,
                            std::span<const std::int64_t> rows);

struct EncodedRows {
  struct Input {
    TokenRows rows;
    std::vector<float> weights;  // of n-grams
    std::shared_ptr<const Lexicon> lexicon;
  };

  std::vector<Input> inputs;  // the columns, then any n-grams
  std::vector<std::int32_t> labels;
  std::vector<bool> is_informed;  // the model knows a word of the row, or a part of one
  std::vector<bool> is_cut;       // at the token limit
  std::vector<Passage> passages;  // if the corpus had them

  [[nodiscard]] std::int64_t size() const { return std::ssize(labels); }
  [[nodiscard]] std::vector<Examples> view() const;
};

// It works out each form once, so it must serve a single Tokenizer. One thread may use it at a
// time. The recipe and the dictionary must outlive it.
class Encoder {
 public:
  Encoder(const Recipe& recipe, const Dictionary& dictionary);
  ~Encoder();

  EncodedRows encode(const Corpus& corpus, const Vocabulary& forms,
                     std::span<const std::int64_t> rows);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gatework
