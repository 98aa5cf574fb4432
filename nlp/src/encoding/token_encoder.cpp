// Tokens for embeddings, and beside them any hashed n-grams.
#include <algorithm>
#include <optional>

#include "encoding/encoders.hpp"
#include "encoding/pieces.hpp"
#include "encoding/terms.hpp"

namespace gatework {
namespace {

// Turns forms into the tokens of one branch.
class ColumnEncoder {
 public:
  ColumnEncoder(const Recipe& recipe, const Vocabulary& vocabulary)
      : recipe_(recipe),
        vocabulary_(vocabulary),
        lexicon_(recipe.vocabulary.token_features ? std::make_shared<Lexicon>() : nullptr) {}

  [[nodiscard]] const std::shared_ptr<Lexicon>& lexicon() const { return lexicon_; }

  void append(std::span<const std::int32_t> row, const Vocabulary& forms, TokenRows& encoded) {
    for (const std::int32_t form : row) {
      const std::int32_t token = meaning_of(form, forms).token;
      if (token != Vocabulary::unknown) encoded.tokens.push_back(token);
    }
    encoded.close_row();
  }

  // Whether any of the row's tokens tells the model something.
  bool informs(std::span<const std::int32_t> row, const Vocabulary& forms) {
    return std::ranges::any_of(row,
                               [&](std::int32_t form) { return meaning_of(form, forms).informs; });
  }

  Encoder::Trace trace(std::span<const std::int32_t> row, const Vocabulary& forms) {
    Encoder::Trace trace;
    for (std::int32_t at = 0; at < std::ssize(row); ++at) {
      if (meaning_of(row[at], forms).token != Vocabulary::unknown) trace.read.push_back(at);
      const std::string word = pieces_of(forms.word(row[at]), recipe_).front();
      trace.is_known.push_back(vocabulary_.find(word) != Vocabulary::unknown);
    }
    return trace;
  }

 private:
  struct Meaning {
    std::int32_t token = Vocabulary::unknown;  // which drops it
    bool informs = false;
    bool is_worked_out = false;
  };

  const Meaning& meaning_of(std::int32_t form, const Vocabulary& forms) {
    if (form >= std::ssize(meanings_)) meanings_.resize(forms.size());
    if (!meanings_[form].is_worked_out) meanings_[form] = work_out(forms.word(form));
    return meanings_[form];
  }

  Meaning work_out(std::string_view form) {
    const std::vector<std::string> pieces = pieces_of(form, recipe_);
    std::vector<std::int32_t> known;
    int evidence = 0;
    for (const std::string& piece : pieces) {
      std::int32_t id = vocabulary_.find(piece);
      if (id != Vocabulary::unknown) evidence += evidence_of(piece);
      if (id == Vocabulary::unknown && is_plain_word(piece)) id = vocabulary_.find(unknown_entry);
      if (id != Vocabulary::unknown) known.push_back(id);
    }
    if (known.empty()) return {.is_worked_out = true};
    return {lexicon_ ? lexicon_->add(known) : known.front(), evidence > 0, true};
  }

  const Recipe& recipe_;
  const Vocabulary& vocabulary_;
  std::shared_ptr<Lexicon> lexicon_;
  LargeVector<Meaning> meanings_;
};

class TokenEncoder final : public Encoder {
 public:
  TokenEncoder(const Recipe& recipe, const Dictionary& dictionary)
      : max_tokens_(recipe.text.max_tokens), idf_(dictionary.idf) {
    for (const Vocabulary& vocabulary : dictionary.vocabularies) {
      columns_.emplace_back(recipe, vocabulary);
    }
    if (recipe.ngrams.enabled) ngrams_.emplace(hashed_terms(recipe.ngrams, std::ssize(idf_)));
  }

  Trace trace(const Corpus& corpus, const Vocabulary& forms, std::size_t column) override {
    return columns_[column].trace(within_limit(corpus.columns[column].row(0)), forms);
  }

  std::vector<std::vector<float>> spread(const Corpus& corpus, const Vocabulary& forms,
                                         const EncodedRows& encoded,
                                         const std::vector<std::vector<float>>& shares) override {
    std::vector<std::vector<float>> tokens = no_shares(corpus);
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      const std::vector<std::int32_t> read = trace(corpus, forms, column).read;
      for (std::size_t at = 0; at < read.size(); ++at)
        tokens[column][read[at]] = shares[column][at];
    }
    if (ngrams_) {
      ngrams_->spread(corpus, forms, encoded.inputs.back().rows.tokens, shares.back(), tokens);
    }
    return tokens;
  }

 private:
  [[nodiscard]] std::span<const std::int32_t> within_limit(
      std::span<const std::int32_t> all) const {
    return all.first(std::min(all.size(), max_tokens_));
  }

  [[nodiscard]] std::vector<EncodedRows::Input> empty_inputs() const override {
    std::vector<EncodedRows::Input> inputs(columns_.size() + (ngrams_ ? 1 : 0));
    for (std::size_t at = 0; at < columns_.size(); ++at)
      inputs[at].lexicon = columns_[at].lexicon();
    return inputs;
  }

  Remarks add_row(const Corpus& corpus, const Vocabulary& forms, std::int64_t row,
                  std::vector<EncodedRows::Input>& inputs) override {
    Remarks remarks;
    for (std::size_t at = 0; at < columns_.size(); ++at) {
      const std::span<const std::int32_t> all = corpus.columns[at].row(row);
      columns_[at].append(within_limit(all), forms, inputs[at].rows);
      if (columns_[at].informs(ngrams_ ? all : within_limit(all), forms))
        remarks.is_informed = true;
      if (all.size() > max_tokens_) remarks.is_cut = true;
    }
    if (ngrams_) {
      append_tf_idf(ngrams_->count(corpus, forms, row), idf_, true, inputs.back().rows,
                    inputs.back().weights);
    }
    return remarks;
  }

  std::size_t max_tokens_;
  std::span<const float> idf_;
  std::vector<ColumnEncoder> columns_;
  std::optional<TermCounter> ngrams_;
};

}  // namespace

std::unique_ptr<Encoder> make_token_encoder(const Recipe& recipe, const Dictionary& dictionary) {
  return std::make_unique<TokenEncoder>(recipe, dictionary);
}

}  // namespace gatework
