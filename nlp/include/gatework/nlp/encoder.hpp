// From a corpus's tokens to what a network or a learner reads.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "gatework/core/examples.hpp"
#include "gatework/core/pca.hpp"
#include "gatework/nlp/corpus.hpp"
#include "gatework/nlp/recipe.hpp"
#include "gatework/nlp/sentence_model.hpp"

namespace gatework {

// What a model learns of its training rows before any training.
struct Dictionary {
  // For each column that is read apart, the embedding's rows; or one, of TF-IDF's terms.
  std::vector<Vocabulary> vocabularies;
  LargeVector<float>
      idf;  // of each term, or row of the n-grams' table; 0 if no training row has it
  std::shared_ptr<const SentenceModel> sentences;  // in place of those, for an [encoder]
  std::optional<Pca> pca;

  // Of all the vocabularies.
  [[nodiscard]] Index entries() const;
  // Of what `sentences` and any PCA make of a text.
  [[nodiscard]] Index vector_width() const;
};

// Not for an [encoder]. `forms` are those of the tokenizer that read the corpus.
Dictionary build_dictionary(const Recipe& recipe, const Corpus& corpus, const Vocabulary& forms,
                            std::span<const std::int64_t> rows);

struct EncodedRows {
  struct Input {
    TokenRows rows;
    LargeVector<float> features;  // a vector for each row
    LargeVector<float> weights;   // of a bag's tokens
    std::shared_ptr<const Lexicon> lexicon;
  };

  std::vector<Input> inputs;  // the columns, then any n-grams
  std::vector<std::int32_t> labels;
  std::vector<bool> is_informed;  // the model knows a word of the row, or a part of one
  std::vector<bool> is_cut;       // at the token limit
  Passages passages;              // if the corpus had them

  [[nodiscard]] std::int64_t size() const { return std::ssize(labels); }
  [[nodiscard]] std::vector<Examples> view() const;
  [[nodiscard]] std::int64_t count_cut() const;
  // Puts each row's principal components in the place of its vector.
  void reduce(const Pca& pca);
};

// It works out each form once, so it must serve a single Tokenizer. One thread may use it at a
// time. The recipe and the dictionary must outlive it.
class Encoder {
 public:
  // Only a recipe with an [encoder] needs a Backend.
  static std::unique_ptr<Encoder> create(const Recipe& recipe, const Dictionary& dictionary,
                                         Backend* backend);
  virtual ~Encoder() = default;

  EncodedRows encode(const Corpus& corpus, const Vocabulary& forms,
                     std::span<const std::int64_t> rows, const TaskProgress& on_progress = {});

  // What became of each token of one column.
  struct Trace {
    std::vector<std::int32_t> read;  // those that are positions of its input, in order
    std::vector<bool> is_known;      // for each that is within the limit
  };

  // These two are for a corpus of one row, and not for an [encoder].
  virtual Trace trace(const Corpus& corpus, const Vocabulary& forms, std::size_t column);
  // Passes on a share for each position of each input to the tokens of each column.
  virtual std::vector<std::vector<float>> spread(const Corpus& corpus, const Vocabulary& forms,
                                                 const EncodedRows& encoded,
                                                 const std::vector<std::vector<float>>& shares);

 protected:
  struct Remarks {
    bool is_informed = false;
    bool is_cut = false;
  };

 private:
  [[nodiscard]] virtual std::vector<EncodedRows::Input> empty_inputs() const = 0;
  virtual Remarks add_row(const Corpus& corpus, const Vocabulary& forms, std::int64_t row,
                          std::vector<EncodedRows::Input>& inputs) = 0;
  virtual void finish(EncodedRows& /*rows*/, const TaskProgress& /*on_progress*/) {}
};

}  // namespace gatework
