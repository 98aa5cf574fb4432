// Tokens for embeddings, and beside them any hashed n-grams.
#include <algorithm>
#include <optional>

#include "features/kinds.hpp"
#include "features/pieces.hpp"
#include "features/terms.hpp"

namespace gatework {
namespace {

struct TokenRules : EmbeddingRules {
  TokenRules(const EmbeddingRules& own, const TextRules& text)
      : EmbeddingRules(own),
        pieces{own.vocabulary.token_features, text.lowercase},
        max_tokens(text.max_tokens) {}

  [[nodiscard]] std::span<const std::int32_t> within_limit(
      std::span<const std::int32_t> all) const {
    return all.first(std::min(all.size(), max_tokens));
  }

  PieceRules pieces;
  std::size_t max_tokens;
};

// Turns forms into the tokens of one branch.
class ColumnTokens {
 public:
  ColumnTokens(PieceRules rules, const Vocabulary& vocabulary)
      : rules_(rules),
        vocabulary_(vocabulary),
        lexicon_(rules.token_features ? std::make_shared<Lexicon>() : nullptr) {}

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

  TokenTrace trace(std::span<const std::int32_t> row, const Vocabulary& forms) {
    TokenTrace trace;
    for (std::int32_t at = 0; at < std::ssize(row); ++at) {
      if (meaning_of(row[at], forms).token != Vocabulary::unknown) trace.read.push_back(at);
      const std::string word = pieces_of(forms.word(row[at]), rules_).front();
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
    const std::vector<std::string> pieces = pieces_of(form, rules_);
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

  PieceRules rules_;
  const Vocabulary& vocabulary_;
  std::shared_ptr<Lexicon> lexicon_;
  LargeVector<Meaning> meanings_;
};

class TokenWorkspace final : public Featurizer::Workspace {
 public:
  TokenWorkspace(const TokenRules& rules, const Dictionary& dictionary)
      : rules_(rules), idf_(dictionary.idf) {
    for (const Vocabulary& vocabulary : dictionary.vocabularies) {
      columns_.emplace_back(rules.pieces, vocabulary);
    }
    if (rules.ngrams.enabled) ngrams_.emplace(hashed_terms(rules.ngrams, std::ssize(idf_)));
  }

  EncodedRows encode(const ChosenRows& rows, const TaskProgress& /*on_progress*/) override {
    EncodedRows encoded = encode_columns(rows);
    if (ngrams_) encoded.inputs.push_back(weigh(ngrams_->count_rows(rows, true), idf_));
    return encoded;
  }

  EncodedRows encode_columns(const ChosenRows& rows) {
    EncodedRows encoded = start_encoding(rows);
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      ColumnTokens& own = columns_[column];
      EncodedRows::Input& input = encoded.inputs.emplace_back();
      input.lexicon = own.lexicon();
      for (Index at = 0; at < encoded.size(); ++at) {
        const auto all = rows.corpus.columns[column].row(rows.numbers[at]);
        const auto read = rules_.within_limit(all);
        own.append(read, rows.forms, input.rows);
        if (own.informs(ngrams_ ? all : read, rows.forms)) encoded.is_informed[at] = true;
        if (read.size() < all.size()) encoded.is_cut[at] = true;
      }
    }
    return encoded;
  }

  TokenTrace trace(const ChosenRows& row, std::size_t column) override {
    return columns_[column].trace(rules_.within_limit(row.corpus.columns[column].row(0)),
                                  row.forms);
  }

  Shares spread(const ChosenRows& row, const EncodedRows& encoded, const Shares& shares) override {
    Shares tokens = no_shares(row.corpus);
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      const std::vector<std::int32_t> read = trace(row, column).read;
      for (std::size_t at = 0; at < read.size(); ++at)
        tokens[column][read[at]] = shares[column][at];
    }
    if (ngrams_) ngrams_->spread(row, encoded.inputs.back().rows.tokens, shares.back(), tokens);
    return tokens;
  }

 private:
  TokenRules rules_;
  std::span<const float> idf_;
  std::vector<ColumnTokens> columns_;
  std::optional<TermCounter> ngrams_;
};

class TokenFeaturizer final : public Featurizer {
 public:
  TokenFeaturizer(Dictionary dictionary, const TokenRules& rules)
      : Featurizer(std::move(dictionary)), rules_(rules) {}

  [[nodiscard]] std::unique_ptr<Workspace> workspace(Backend* /*backend*/) const override {
    return std::make_unique<TokenWorkspace>(rules_, dictionary());
  }
  [[nodiscard]] std::vector<Input> inputs() const override {
    std::vector<Input> all;
    for (const Vocabulary& vocabulary : dictionary().vocabularies) {
      all.push_back({.vocabulary = std::max(vocabulary.size(), 1)});  // a column may be all blank
    }
    if (rules_.ngrams.enabled)
      all.push_back({.vocabulary = std::ssize(dictionary().idf), .bag = true});
    return all;
  }
  [[nodiscard]] bool reads_past_limit() const override { return rules_.ngrams.enabled; }

 private:
  TokenRules rules_;
};

// The most frequent first, and ties in byte order.
Vocabulary build_vocabulary(const TokenRules& rules, const TokenRows& column,
                            const ChosenRows& rows) {
  const Vocabulary& forms = rows.forms;
  LargeVector<std::int64_t> form_counts(forms.size());
  for (const std::int64_t row : rows.numbers) {
    for (const std::int32_t form : rules.within_limit(column.row(row))) ++form_counts[form];
  }
  Vocabulary pieces;
  LargeVector<std::int64_t> counts;
  for (std::int32_t form = 0; form < forms.size(); ++form) {
    if (form_counts[form] == 0) continue;
    for (const std::string& piece : pieces_of(forms.word(form), rules.pieces)) {
      const std::int32_t id = pieces.add(piece);
      counts.resize(pieces.size());
      counts[id] += form_counts[form];
    }
  }
  LargeVector<std::pair<std::int64_t, std::string_view>> ranking;
  for (std::int32_t id = 0; id < pieces.size(); ++id) {
    if (counts[id] >= rules.vocabulary.min_count)
      ranking.emplace_back(-counts[id], pieces.word(id));
  }
  std::ranges::sort(ranking);

  Vocabulary vocabulary;
  if (rules.vocabulary.unknown_token) vocabulary.add(unknown_entry);
  int room = rules.vocabulary.max_words - vocabulary.size();
  for (const auto& [rank, piece] : ranking) {
    if (is_plain_word(piece) && room == 0) continue;
    room -= is_plain_word(piece) ? 1 : 0;
    vocabulary.add(piece);
  }
  return vocabulary;
}

// Eight rows for a token leave most n-grams a row of their own. Many classes must make do with
// fewer, to keep the table within eight times its size for two.
Index ngram_table_rows(const NgramRules& rules, const ChosenRows& rows) {
  Index wanted = 1024;
  for (const TokenRows& column : rows.corpus.columns) {
    for (const std::int64_t row : rows.numbers) wanted += 8 * std::ssize(column.row(row));
  }
  const Index logits = logits_for(std::ssize(rows.corpus.classes));
  return std::min(wanted, divide_up(Index{8} * rules.max_rows, std::max<Index>(logits, 8)));
}

}  // namespace

FittedFeatures fit_kind(const EmbeddingRules& rules, const FeatureFit& job) {
  const TokenRules own(rules, job.recipe.text);
  Dictionary dictionary;
  for (const TokenRows& column : job.rows.corpus.columns) {
    dictionary.vocabularies.push_back(build_vocabulary(own, column, job.rows));
  }
  std::optional<Pretrained> pretrained;
  if (!job.options.vectors.empty()) {
    pretrained = adopt_vectors(job.options.vectors, job.recipe, dictionary.vocabularies);
  }
  std::optional<EncodedRows::Input> bag;
  if (rules.ngrams.enabled) {
    const Index size = ngram_table_rows(rules.ngrams, job.rows);
    TermCounts counts = TermCounter(hashed_terms(rules.ngrams, size)).count_rows(job.rows, true);
    dictionary.idf = fit_idf(counts, size);
    bag = weigh(std::move(counts), dictionary.idf);
  }
  auto featurizer = std::make_shared<TokenFeaturizer>(std::move(dictionary), own);
  auto workspace = std::make_unique<TokenWorkspace>(own, featurizer->dictionary());
  EncodedRows rows = workspace->encode_columns(job.rows);
  if (bag) rows.inputs.push_back(std::move(*bag));
  return {std::move(featurizer), std::move(workspace), std::move(rows), std::move(pretrained)};
}

std::shared_ptr<Featurizer> read_kind(const EmbeddingRules& rules, const StoredFeatures& stored) {
  return std::make_shared<TokenFeaturizer>(read_dictionary(stored, rules.ngrams.enabled),
                                           TokenRules(rules, stored.recipe.text));
}

}  // namespace gatework
