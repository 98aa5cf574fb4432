#include <fmt/core.h>

#include "features/terms.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

class ListedTerms final : public TermFinder {
 public:
  using Numbering = std::function<std::int32_t(std::string_view)>;

  ListedTerms(TfidfRules rules, Index max_tokens, Numbering number_of)
      : rules_(rules), max_tokens_(max_tokens), number_of_(std::move(number_of)) {}

  void find(std::span<const std::int32_t> tokens, const Vocabulary& forms,
            std::vector<Occurrence>& found) override {
    tokens = tokens.first(std::min<Index>(tokens.size(), max_tokens_));
    if (rules_.shortest == 1) find_words(tokens, forms, found);
    if (rules_.longest == 1) return;
    // Every run is a part of the tokens' text.
    text_.clear();
    starts_.clear();
    for (const std::int32_t token : tokens) {
      starts_.push_back(text_.size());
      text_.append(forms.word(token)).push_back(' ');
    }
    starts_.push_back(text_.size());
    for (std::int32_t count = std::max(rules_.shortest, 2); count <= rules_.longest; ++count) {
      for (std::int32_t first = 0; first + count <= std::ssize(tokens); ++first) {
        const std::int32_t term =
            number_of_({&text_[starts_[first]], &text_[starts_[first + count] - 1]});
        if (term != Vocabulary::unknown) found.push_back({term, first, count, false});
      }
    }
  }

 private:
  void find_words(std::span<const std::int32_t> tokens, const Vocabulary& forms,
                  std::vector<Occurrence>& found) {
    constexpr std::int32_t unmet = -2;
    term_of_form_.resize(forms.size(), unmet);
    std::size_t size = found.size();
    found.resize(size + tokens.size());
    for (std::int32_t at = 0; at < std::ssize(tokens); ++at) {
      std::int32_t& term = term_of_form_[tokens[at]];
      if (term == unmet) term = number_of_(forms.word(tokens[at]));
      found[size] = {term, at, 1, false};
      size += term == Vocabulary::unknown ? 0 : 1;
    }
    found.resize(size);
  }

  TfidfRules rules_;
  Index max_tokens_;
  Numbering number_of_;
  LargeVector<std::int32_t> term_of_form_;
  std::string text_;
  std::vector<std::size_t> starts_;
};

}  // namespace

std::unique_ptr<TermFinder> listed_terms(TfidfRules rules, Index max_tokens,
                                         std::function<std::int32_t(std::string_view)> number_of) {
  if (rules.shortest > rules.longest) {
    throw Error(fmt::format("tfidf.shortest is {}, which is more than tfidf.longest, {}",
                            rules.shortest, rules.longest));
  }
  return std::make_unique<ListedTerms>(rules, max_tokens, std::move(number_of));
}

}  // namespace gatework
