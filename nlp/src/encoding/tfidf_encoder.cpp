// A bag of listed terms for each text.
#include <algorithm>

#include "encoding/encoders.hpp"
#include "encoding/terms.hpp"
#include "gatework/io/unicode.hpp"

namespace gatework {
namespace {

class TfidfEncoder final : public Encoder {
 public:
  TfidfEncoder(const Recipe& recipe, const Dictionary& dictionary)
      : recipe_(recipe),
        terms_(dictionary.vocabularies.front()),
        idf_(dictionary.idf),
        counter_(listed_terms(*recipe.tfidf, recipe.text.max_tokens,
                              [this](std::string_view term) { return terms_.find(term); })) {}

  Trace trace(const Corpus& corpus, const Vocabulary& forms, std::size_t column) override {
    Trace trace;
    for (const std::int32_t form : corpus.columns[column].row(0)) {
      if (std::ssize(trace.is_known) == recipe_.text.max_tokens) break;
      trace.is_known.push_back(recipe_.tfidf->shortest > 1 ||
                               terms_.find(forms.word(form)) != Vocabulary::unknown);
    }
    return trace;
  }

  std::vector<std::vector<float>> spread(const Corpus& corpus, const Vocabulary& forms,
                                         const EncodedRows& encoded,
                                         const std::vector<std::vector<float>>& shares) override {
    std::vector<std::vector<float>> tokens = no_shares(corpus);
    counter_.spread(corpus, forms, encoded.inputs[0].rows.tokens, shares[0], tokens);
    return tokens;
  }

 private:
  [[nodiscard]] std::vector<EncodedRows::Input> empty_inputs() const override { return {{}}; }

  Remarks add_row(const Corpus& corpus, const Vocabulary& forms, std::int64_t row,
                  std::vector<EncodedRows::Input>& inputs) override {
    const std::span<const TermCounter::Count> counts = counter_.count(corpus, forms, row);
    append_tf_idf(counts, idf_, recipe_.tfidf->sublinear, inputs[0].rows, inputs[0].weights);
    const auto informs = [this](const TermCounter::Count& count) {
      return !unicode::is_punctuation(terms_.word(count.term));
    };
    return {std::ranges::any_of(counts, informs),
            std::ssize(corpus.columns[0].row(row)) > recipe_.text.max_tokens};
  }

  const Recipe& recipe_;
  const Vocabulary& terms_;
  std::span<const float> idf_;
  TermCounter counter_;
};

}  // namespace

std::unique_ptr<Encoder> make_tfidf_encoder(const Recipe& recipe, const Dictionary& dictionary) {
  return std::make_unique<TfidfEncoder>(recipe, dictionary);
}

}  // namespace gatework
