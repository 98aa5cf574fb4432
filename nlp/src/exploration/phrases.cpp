// A phrase is no more frequent than its parts. So pairs are counted only where both words are
// common, and triples only where both pairs are, which spares most of the work and loses none
// that is common itself.
#include "exploration/phrases.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "exploration/tally.hpp"
#include "gatework/nlp/stop_words.hpp"

namespace gatework {
namespace {

constexpr std::int32_t none = -1;

// The phrases of one length.
struct Level {
  LargeVector<std::int32_t> at;     // the phrase that starts at each position, or none
  LargeVector<std::int64_t> where;  // a position of each phrase
  LargeVector<std::int64_t> times;
};

// The first `count` of the candidates, by a score that is higher for better ones.
template <class Score>
LargeVector<std::int32_t> best_of(LargeVector<std::int32_t> candidates, std::size_t count,
                                  Score score) {
  count = std::min(count, candidates.size());
  std::ranges::partial_sort(candidates, candidates.begin() + count, {},
                            [&](std::int32_t id) { return std::pair(-score(id), id); });
  candidates.resize(count);
  return candidates;
}

class PhraseFinder {
 public:
  PhraseFinder(const Corpus& corpus, const TokenRows& rows, const Vocabulary& forms)
      : corpus_(corpus),
        rows_(rows),
        list_(forms),
        least_times_(std::max<std::int64_t>(2, std::ssize(rows_.tokens) / 200'000)),
        by_class_(corpus.classes.size()) {
    for (std::int64_t row = 0; row < corpus.size(); ++row)
      by_class_[corpus.labels[row]].push_back(row);
    for (const std::string& word : english_stop_words()) stop_words_.add(word);
  }

  void run(Exploration& result) {
    Level level = words();
    for (std::size_t length = 1;; ++length) {
      list(level, length, result);
      if (length == result.frequent.size()) break;
      level = lengthen(level);
    }
    result.words = list_.words.size();
  }

 private:
  [[nodiscard]] std::int32_t word_at(std::int64_t position) const {
    return list_.of_form[rows_.tokens[position]];
  }

  [[nodiscard]] Level words() const {
    Level level = {LargeVector<std::int32_t>(rows_.tokens.size()),
                   LargeVector<std::int64_t>(list_.words.size()),
                   LargeVector<std::int64_t>(list_.words.size())};
    for (std::size_t position = 0; position < level.at.size(); ++position) {
      const std::int32_t word = level.at[position] = word_at(position);
      level.where[word] = position;
      ++level.times[word];
    }
    return level;
  }

  struct Places {
    LargeVector<std::int64_t> positions;  // sorted by the phrase that starts there
    LargeVector<std::int64_t> ends;       // of each phrase's
  };

  // Where one common phrase is followed, a word later in the same text, by another.
  [[nodiscard]] Places find_overlaps(const Level& shorter) const {
    std::vector<char> is_usable(shorter.times.size());
    for (std::size_t id = 0; id < is_usable.size(); ++id) {
      const bool usable = shorter.times[id] >= least_times_ &&
                          unicode::is_word(list_.words.word(word_at(shorter.where[id])));
      is_usable[id] = usable ? 1 : 0;
    }
    const auto for_each_place = [&](auto use) {
      const auto fits = [&](std::int32_t id) { return id != none && is_usable[id] != 0; };
      std::int64_t end = 0;
      for (const std::int32_t size : corpus_.text_sizes.tokens) {
        for (auto at = std::exchange(end, end + size); at + 1 < end; ++at) {
          if (fits(shorter.at[at]) && fits(shorter.at[at + 1])) use(at);
        }
      }
    };
    LargeVector<std::int64_t> ends(is_usable.size() + 1);
    for_each_place([&](std::int64_t at) { ++ends[shorter.at[at] + 1]; });
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    LargeVector<std::int64_t> places(ends.back());
    for_each_place([&](std::int64_t at) { places[ends[shorter.at[at]]++] = at; });
    return {std::move(places), std::move(ends)};
  }

  // A longer phrase is two shorter ones that overlap in all but a word each. Its places are sorted
  // by the first of them, so that the second can be looked up in a plain array.
  [[nodiscard]] Level lengthen(const Level& shorter) const {
    const auto [places, ends] = find_overlaps(shorter);
    Level longer = {.at = LargeVector<std::int32_t>(shorter.at.size(), none)};
    LargeVector<std::int32_t> times_of_second(shorter.times.size());
    LargeVector<std::int32_t> id_of_second(shorter.times.size(), none);
    for (std::size_t first = 0; first < shorter.times.size(); ++first) {
      const std::span own(places.data() + (first == 0 ? 0 : ends[first - 1]),
                          places.data() + ends[first]);
      const std::int32_t first_new = std::ssize(longer.times);
      for (const std::int64_t at : own) ++times_of_second[shorter.at[at + 1]];
      for (const std::int64_t at : own) {
        const std::int32_t second = shorter.at[at + 1];
        if (const auto times = std::exchange(times_of_second[second], 0); times >= least_times_) {
          id_of_second[second] = std::ssize(longer.times);
          longer.where.push_back(at);
          longer.times.push_back(times);
        }
        if (id_of_second[second] >= first_new) longer.at[at] = id_of_second[second];
      }
    }
    return longer;
  }

  void count(const Level& level, std::span<const std::int64_t> rows, Tally& tally) const {
    tally.clear();
    for (const std::int64_t row : rows) {
      for (auto at = rows_.offsets[row]; at < rows_.offsets[row + 1]; ++at) {
        if (level.at[at] != none) tally.add(level.at[at], row);
      }
    }
  }

  [[nodiscard]] std::string text_of(const Level& level, std::int32_t id, std::size_t length) const {
    std::string text;
    for (std::size_t at = 0; at < length; ++at) {
      text += at == 0 ? "" : " ";
      text += list_.words.word(word_at(level.where[id] + at));
    }
    return text;
  }

  // Words that most rows have are the stop words of any language.
  void find_fillers(const Tally& all) {
    for (std::int32_t id = 0; id < list_.words.size(); ++id) {
      const std::string_view word = list_.words.word(id);
      is_filler_.push_back(word.size() == 1 || !unicode::is_word(word) ||
                           stop_words_.find(word) != Vocabulary::unknown ||
                           (corpus_.size() >= 50 && all[id].rows > 0.7 * corpus_.size()));
    }
  }

  [[nodiscard]] std::vector<Phrase> frequent(const Level& level, std::size_t length,
                                             const Tally& counts) const {
    LargeVector<std::int32_t> candidates;
    for (const std::int32_t id : counts.seen()) {
      if (is_filler_[word_at(level.where[id])]) continue;
      if (!is_filler_[word_at(level.where[id] + length - 1)]) candidates.push_back(id);
    }
    std::vector<Phrase> phrases;
    for (const std::int32_t id :
         best_of(candidates, length == 1 ? 80 : 15, [&](auto any) { return counts[any].times; })) {
      phrases.push_back({text_of(level, id, length), counts[id].times});
    }
    return phrases;
  }

  // By the z-score of the difference between the two shares.
  [[nodiscard]] std::vector<TellingPhrase> telling(const Level& level, std::size_t length,
                                                   const Tally& own, const Tally& all,
                                                   double rows) const {
    const double others = corpus_.size() - rows;
    const auto share_of_others = [&](auto id) { return (all[id].rows - own[id].rows) / others; };
    const auto z = [&](std::int32_t id) {
      const double pooled = 1.0 * all[id].rows / corpus_.size();
      return (own[id].rows / rows - share_of_others(id)) /
             std::sqrt(pooled * (1 - pooled) * (1 / rows + 1 / others));
    };
    LargeVector<std::int32_t> candidates;
    for (const std::int32_t id : own.seen()) {
      if (own[id].rows >= 2 && all[id].rows < corpus_.size() && z(id) > 2) candidates.push_back(id);
    }
    std::vector<TellingPhrase> phrases;
    for (const std::int32_t id : best_of(candidates, 15, z)) {
      phrases.push_back({text_of(level, id, length), own[id].rows / rows, share_of_others(id)});
    }
    return phrases;
  }

  void list(const Level& level, std::size_t length, Exploration& result) {
    Tally all(level.times.size());
    Tally own(level.times.size());
    count(level, all_rows(corpus_), all);
    if (length == 1) find_fillers(all);
    result.frequent[length - 1] = frequent(level, length, all);
    for (std::size_t label = 0; label < by_class_.size(); ++label) {
      count(level, by_class_[label], own);
      ClassSummary& summary = result.classes[label];
      summary.frequent[length - 1] = frequent(level, length, own);
      summary.telling[length - 1] = telling(level, length, own, all, summary.rows);
    }
  }

  const Corpus& corpus_;
  const TokenRows& rows_;
  WordList list_;
  std::int64_t least_times_;
  std::vector<std::vector<std::int64_t>> by_class_;
  Vocabulary stop_words_;
  std::vector<bool> is_filler_;
};

}  // namespace

void find_phrases(const Corpus& corpus, const TokenRows& rows, const Vocabulary& forms,
                  Exploration& result) {
  PhraseFinder(corpus, rows, forms).run(result);
}

}  // namespace gatework
