#include "gatework/nlp/encoder.hpp"

#include <algorithm>
#include <optional>

#include "encoding/ngrams.hpp"
#include "encoding/pieces.hpp"
#include "unicode.hpp"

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
    bool informs = false;
    for (const std::string& piece : pieces) {
      std::int32_t id = vocabulary_.find(piece);
      informs = informs || (id != Vocabulary::unknown && !piece.starts_with("shape "));
      if (id == Vocabulary::unknown && is_plain_word(piece)) id = vocabulary_.find(unknown_entry);
      if (id != Vocabulary::unknown) known.push_back(id);
    }
    if (known.empty()) return {.is_worked_out = true};
    return {lexicon_ ? lexicon_->add(known) : known.front(),
            informs && !unicode::is_punctuation(form), true};
  }

  const Recipe& recipe_;
  const Vocabulary& vocabulary_;
  std::shared_ptr<Lexicon> lexicon_;
  std::vector<Meaning> meanings_;
};

}  // namespace

struct Encoder::State {
  std::size_t max_tokens;
  std::span<const float> idf;
  std::vector<ColumnEncoder> columns;
  std::optional<NgramCounter> ngrams;
};

Encoder::Encoder(const Recipe& recipe, const Dictionary& dictionary)
    : state_(std::make_unique<State>()) {
  state_->max_tokens = recipe.text.max_tokens;
  state_->idf = dictionary.idf;
  for (const Vocabulary& vocabulary : dictionary.vocabularies) {
    state_->columns.emplace_back(recipe, vocabulary);
  }
  if (recipe.ngrams.enabled) state_->ngrams.emplace(recipe.ngrams, std::ssize(dictionary.idf));
}

Encoder::~Encoder() = default;

EncodedRows Encoder::encode(const Corpus& corpus, const Vocabulary& forms,
                            std::span<const std::int64_t> rows) {
  State& state = *state_;
  EncodedRows encoded;
  for (const ColumnEncoder& column : state.columns) {
    encoded.inputs.push_back({.lexicon = column.lexicon()});
  }
  if (state.ngrams) encoded.inputs.emplace_back();

  for (const std::int64_t row : rows) {
    bool is_informed = false;
    bool is_cut = false;
    for (std::size_t at = 0; at < state.columns.size(); ++at) {
      const std::span<const std::int32_t> all = corpus.columns[at].row(row);
      const auto kept = all.first(std::min(all.size(), state.max_tokens));
      state.columns[at].append(kept, forms, encoded.inputs[at].rows);
      if (state.columns[at].informs(state.ngrams ? all : kept, forms)) is_informed = true;
      if (kept.size() < all.size()) is_cut = true;
    }
    if (state.ngrams) {
      EncodedRows::Input& bag = encoded.inputs.back();
      append_tf_idf(state.ngrams->count(corpus, forms, row), state.idf, bag.rows, bag.weights);
    }
    encoded.labels.push_back(corpus.labels[row]);
    encoded.is_informed.push_back(is_informed);
    encoded.is_cut.push_back(is_cut);
    if (!corpus.passages.empty()) encoded.passages.push_back(corpus.passages[row]);
  }
  return encoded;
}

std::vector<Examples> EncodedRows::view() const {
  std::vector<Examples> examples;
  examples.reserve(inputs.size());
  for (const auto& [rows, weights, lexicon] : inputs) {
    examples.push_back({rows.offsets, rows.tokens, weights, labels, lexicon.get()});
  }
  return examples;
}

}  // namespace gatework
