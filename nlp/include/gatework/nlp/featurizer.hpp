// What turns a text's tokens into a model's inputs: rows of embeddings with any hashed n-grams,
// TF-IDF weights, or a pretrained encoder's vector.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "gatework/core/pca.hpp"
#include "gatework/nlp/corpus.hpp"
#include "gatework/nlp/recipe.hpp"
#include "gatework/nlp/word_vectors.hpp"

namespace gatework {

// What a model learns of its training rows before any training.
struct Dictionary {
  // For each column that is read apart, the embedding's rows; or one, of TF-IDF's terms.
  std::vector<Vocabulary> vocabularies;
  // Of each term, or row of the n-grams' table; 0 if no training row has it.
  LargeVector<float> idf;
  std::optional<Pca> pca;

  // Of all the vocabularies.
  [[nodiscard]] Index entries() const;
  void write(SafetensorsWriter& writer) const;
  bool operator==(const Dictionary&) const = default;
};

struct ChosenRows {
  const Corpus& corpus;
  const Vocabulary& forms;  // of the Tokenizer that read it
  std::span<const std::int64_t> numbers;
};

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
};

// What became of each token of one column.
struct TokenTrace {
  std::vector<std::int32_t> read;  // those that are positions of its input, in order
  std::vector<bool> is_known;      // for each that is within the limit
};

// A number for each token, by column or by input.
using Shares = std::vector<std::vector<float>>;

// It never changes, so threads may share it.
class Featurizer {
 public:
  // One thread's. It works out each form once, so it must serve a single Tokenizer.
  class Workspace {
   public:
    virtual ~Workspace() = default;

    virtual EncodedRows encode(const ChosenRows& rows, const TaskProgress& on_progress) = 0;
    // These two are for a corpus of one row. They throw if there is a pretrained encoder.
    virtual TokenTrace trace(const ChosenRows& row, std::size_t column) = 0;
    // Passes on a share for each position of each input to the tokens of each column.
    virtual Shares spread(const ChosenRows& row, const EncodedRows& encoded,
                          const Shares& shares) = 0;
  };

  explicit Featurizer(Dictionary dictionary) : dictionary_(std::move(dictionary)) {}
  virtual ~Featurizer() = default;

  // Only a pretrained encoder needs the Backend. That and this must outlive the result.
  [[nodiscard]] virtual std::unique_ptr<Workspace> workspace(Backend* backend) const = 0;
  // What a network or a learner gets.
  [[nodiscard]] virtual std::vector<Input> inputs() const = 0;
  // Whether a text's tokens past the recipe's limit still count.
  [[nodiscard]] virtual bool reads_past_limit() const { return false; }
  // The pretrained network that it runs, if any.
  [[nodiscard]] virtual const Network* encoder() const { return nullptr; }
  [[nodiscard]] const Dictionary& dictionary() const { return dictionary_; }

 private:
  Dictionary dictionary_;
};

struct FeatureOptions {
  std::string vectors;         // a file of word vectors for the embeddings, or none
  Backend* backend = nullptr;  // for a pretrained encoder. It must outlive the Featurizer
  TaskProgress on_progress;
};

struct Pretrained {
  WordVectors vectors;
  std::vector<std::vector<std::int32_t>> word_of;  // for each entry of each vocabulary, or unknown
  std::int64_t training_words = 0;
  std::int64_t covered_words = 0;  // those of them that have a vector
  std::int64_t added_words = 0;    // from the top of the file
};

struct FittedFeatures {
  std::shared_ptr<const Featurizer> featurizer;
  std::unique_ptr<Featurizer::Workspace> workspace;  // for more rows from the same Tokenizer
  EncodedRows rows;
  std::optional<Pretrained> pretrained;
};

// Fits the recipe's kind of Featurizer to the training rows, and encodes them on the way. The
// recipe is told what was found: the vectors' width, or the encoder's revision and its limit on
// tokens.
FittedFeatures fit_featurizer(Recipe& recipe, const ChosenRows& rows,
                              const FeatureOptions& options);

struct LoadOptions {
  std::string encoder;  // where the model's encoder is now, if it has moved
  TaskProgress on_progress;
};

// A model's file, with what has been read of it so far.
struct StoredFeatures {
  const SafetensorsFile& file;
  const Recipe& recipe;
  std::size_t columns;  // that are read apart
  Backend& backend;
  const LoadOptions& options;
};

std::shared_ptr<const Featurizer> read_featurizer(const StoredFeatures& stored);

}  // namespace gatework
