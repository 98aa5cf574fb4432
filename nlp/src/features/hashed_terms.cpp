#include <algorithm>

#include <xxhash.h>

#include "features/terms.hpp"
#include "gatework/io/unicode.hpp"

namespace gatework {
namespace {

// Each kind of n-gram hashes with a seed of its own.
enum Kind : std::uint8_t { spelled, lowered, run };

std::uint64_t hash_of(std::string_view text, Kind kind) {
  return XXH3_64bits_withSeed(text.data(), text.size(), kind);
}

std::uint64_t hash_of_pair(std::uint64_t first, std::uint64_t second) {
  const std::uint64_t both[] = {first, second};
  return XXH3_64bits(both, sizeof both);
}

class HashedTerms final : public TermFinder {
 public:
  HashedTerms(NgramRules rules, Index table_rows) : rules_(rules), table_rows_(table_rows) {}

  void find(std::span<const std::int32_t> tokens, const Vocabulary& forms,
            std::vector<Occurrence>& found) override {
    while (std::ssize(forms_) < forms.size()) learn(forms.word(static_cast<int>(forms_.size())));
    Form last = {};  // the first pair is with the start of the text
    for (std::int32_t at = 0; at < std::ssize(tokens); ++at) {
      const Form& form = forms_[tokens[at]];
      const std::int32_t before = std::max(at - 1, 0);
      found.push_back({row_of(form.spelled), at, 1, false});
      found.push_back({row_of(form.lowered), at, 1, false});
      found.push_back(
          {row_of(hash_of_pair(last.spelled, form.spelled)), before, at - before + 1, false});
      found.push_back(
          {row_of(hash_of_pair(last.lowered, form.lowered)), before, at - before + 1, false});
      for (Index each = form.runs.begin; each < form.runs.end; ++each) {
        found.push_back({run_rows_[each], at, 1, true});
      }
      last = form;
    }
  }

 private:
  struct Form {
    std::uint64_t spelled;  // hashes of it as it is written, and in lower case
    std::uint64_t lowered;
    Range runs;  // in `run_rows_`
  };

  [[nodiscard]] std::int32_t row_of(std::uint64_t hash) const {
    return static_cast<std::int32_t>((hash >> 32) * table_rows_ >> 32);
  }

  void learn(std::string_view form) {
    constexpr std::size_t most_runs = 32;
    const std::string word = unicode::lower(form);
    const Index first = std::ssize(run_rows_);
    if (rules_.characters > 0) {
      const std::string padded = " " + word + " ";
      unicode::find_characters(std::string_view(padded).substr(0, 4 * (most_runs + 16)), starts_);
      for (std::size_t at = 0; at < most_runs && at + rules_.characters < starts_.size(); ++at) {
        const std::string_view characters(&padded[starts_[at]],
                                          &padded[starts_[at + rules_.characters]]);
        run_rows_.push_back(row_of(hash_of(characters, run)));
      }
    }
    forms_.push_back(
        {hash_of(form, spelled), hash_of(word, lowered), {first, std::ssize(run_rows_)}});
  }

  NgramRules rules_;
  std::uint64_t table_rows_;
  LargeVector<Form> forms_;
  LargeVector<std::int32_t> run_rows_;
  std::vector<std::size_t> starts_;
};

}  // namespace

std::unique_ptr<TermFinder> hashed_terms(NgramRules rules, Index table_rows) {
  return std::make_unique<HashedTerms>(rules, table_rows);
}

}  // namespace gatework
