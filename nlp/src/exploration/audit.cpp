#include "gatework/nlp/audit.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>
#include <unordered_map>
#include <utility>

#include <fmt/core.h>

#include "exploration/tally.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/io/split.hpp"

namespace gatework {
namespace {

using Row = std::int64_t;
using Label = std::int32_t;
using Counts = LargeVector<std::int64_t>;

constexpr std::size_t most_tokens_reported = 5;

// The class with the most rows, out of those that are offered one by one; in a tie, the first by
// name.
struct Leader {
  std::int64_t rows = -1;
  Label label = 0;

  void offer(Label other, std::int64_t its_rows) {
    if (std::pair(its_rows, -other) > std::pair(rows, -label)) *this = {its_rows, other};
  }
};

// A rule that sends each row one of two ways.
struct Fork {
  Leader yes;
  Leader no;

  [[nodiscard]] std::int64_t right() const { return yes.rows + no.rows; }
};

template <class T>
T entry(const LargeVector<T>& list, Row row, T missing) {
  return row < std::ssize(list) ? list[row] : missing;
}

class Auditor {
 public:
  Auditor(const Corpus& corpus, std::uint64_t seed)
      : corpus_(corpus),
        split_(split_by_class(
            corpus, {.valid_fraction = 0, .test_fraction = 0.4, .seed = seed, .by_groups = false})),
        by_class_(corpus.classes.size()) {
    for (const Row row : split_.train) by_class_[corpus.labels[row]].push_back(row);
    Counts sizes;
    for (const std::vector<Row>& rows : by_class_) sizes.push_back(std::ssize(rows));
    commonest_ = std::ranges::max_element(sizes) - sizes.begin();
    std::ranges::sort(sizes, std::greater());
    most_gain_of_fork_ = 1.0 * entry<std::int64_t>(sizes, 1, 0) / split_.train.size();
    most_gain_ = 1 - 1.0 * sizes.front() / split_.train.size();
    // Marking out one class among very many is no way to a high score.
    most_gain_of_fork_ = std::max(most_gain_of_fork_, most_gain_ / 5);
    result_.held_out_rows = std::ssize(split_.test);
    for (const Row row : split_.test) result_.baseline += corpus.labels[row] == commonest_ ? 1 : 0;
    result_.baseline /= std::max<Row>(result_.held_out_rows, 1);
  }

  Audit run(const Vocabulary& forms) {
    if (split_.test.empty() || by_class_.size() < 2) return result_;
    try_tokens(WordList(forms));
    for (const RowFacts::Column& column : corpus_.facts.columns()) {
      if (!column.is_text) {
        try_column(column);
        continue;
      }
      add(try_threshold({Finding::Kind::capitals, column.name}, column.capitals, 0));
      add(try_threshold({Finding::Kind::length, column.name}, column.numbers, 0));
    }
    std::ranges::stable_sort(result_.findings, std::greater(), &Finding::accuracy);
    return result_;
  }

 private:
  void add(const std::optional<Finding>& finding) {
    if (finding) result_.findings.push_back(*finding);
  }

  [[nodiscard]] std::string name_of(Label label) const { return excerpt(corpus_.classes[label]); }

  // Beyond chance means by a sign test, over the rows on which only one of the two is right.
  template <class Predict>
  [[nodiscard]] Finding score(Finding finding, double most_gain, Predict predict) const {
    double wins = 0;
    double losses = 0;
    for (const Row row : split_.test) {
      const Label predicted = predict(row);
      if (predicted == commonest_) continue;
      wins += corpus_.labels[row] == predicted ? 1 : 0;
      losses += corpus_.labels[row] == commonest_ ? 1 : 0;
    }
    const double gain = (wins - losses) / split_.test.size();
    finding.accuracy = std::min(1.0, result_.baseline + gain);
    finding.is_shortcut = gain >= most_gain / 2 && wins - losses > 3.5 * std::sqrt(wins + losses);
    return finding;
  }

  void count_words(const WordList& list, std::span<const Row> rows, Tally& tally) const {
    tally.clear();
    for (const Row row : rows) {
      for (const TokenRows& column : corpus_.columns) {
        for (const std::int32_t form : column.row(row)) tally.add(list.of_form[form], row);
      }
    }
  }

  // For each word, the classes that lead among the rows with it and the rows without it.
  [[nodiscard]] LargeVector<Fork> fit_tokens(const WordList& list) const {
    LargeVector<Fork> forks(list.words.size());
    const auto size_of = [&](Label label) { return std::ssize(by_class_[label]); };
    std::vector<Label> by_size(by_class_.size());
    std::iota(by_size.begin(), by_size.end(), 0);
    std::ranges::stable_sort(by_size, std::greater(), size_of);
    // Of the classes that lack a word, only the largest can lead. This is its place in by_size.
    LargeVector<std::int32_t> first_lacking(forks.size());
    Tally tally(forks.size());
    for (std::int32_t place = 0; place < std::ssize(by_size); ++place) {
      const Label label = by_size[place];
      count_words(list, by_class_[label], tally);
      for (const std::int32_t word : tally.seen()) {
        forks[word].yes.offer(label, tally[word].rows);
        forks[word].no.offer(label, size_of(label) - tally[word].rows);
        if (first_lacking[word] == place) ++first_lacking[word];
      }
    }
    for (std::size_t word = 0; word < forks.size(); ++word) {
      if (first_lacking[word] == std::ssize(by_size)) continue;
      const Label label = by_size[first_lacking[word]];
      forks[word].yes.offer(0, 0);
      forks[word].no.offer(label, size_of(label));
    }
    return forks;
  }

  void try_tokens(const WordList& list) {
    const LargeVector<Fork> forks = fit_tokens(list);
    std::vector<std::int32_t> ranking(forks.size());
    std::iota(ranking.begin(), ranking.end(), 0);
    const auto end = ranking.begin() + std::min(ranking.size(), most_tokens_reported);
    std::ranges::partial_sort(ranking, end, {}, [&](std::int32_t word) {
      return std::pair(-forks[word].right(), list.words.word(word));
    });
    for (const std::int32_t word : std::span(ranking.begin(), end)) {
      const Fork& fork = forks[word];
      if (fork.right() <= std::ssize(by_class_[commonest_])) break;
      const auto predict = [&](Row row) {
        for (const TokenRows& column : corpus_.columns) {
          for (const std::int32_t form : column.row(row)) {
            if (list.of_form[form] == word) return fork.yes.label;
          }
        }
        return fork.no.label;
      };
      add(score(
          {Finding::Kind::token, std::string(list.words.word(word)),
           fmt::format("{} with it, {} without", name_of(fork.yes.label), name_of(fork.no.label))},
          most_gain_of_fork_, predict));
    }
  }

  // Rows that have no number count as below every threshold.
  [[nodiscard]] std::optional<Finding> try_threshold(Finding finding,
                                                     const LargeVector<float>& numbers,
                                                     float missing) const {
    const auto number = [&](Row row) {
      const float value = entry(numbers, row, missing);
      return std::isnan(value) ? -INFINITY : value;
    };
    std::vector<std::pair<float, Label>> sorted;
    sorted.reserve(split_.train.size());
    for (const Row row : split_.train) sorted.emplace_back(number(row), corpus_.labels[row]);
    std::ranges::sort(sorted);

    std::vector<Leader> from_here(sorted.size() + 1);
    Counts counts(by_class_.size());
    for (std::size_t at = sorted.size(); at-- > 0;) {
      from_here[at] = from_here[at + 1];
      from_here[at].offer(sorted[at].second, ++counts[sorted[at].second]);
    }
    std::ranges::fill(counts, 0);
    Leader below;
    Fork best;
    float threshold = 0;
    for (std::size_t at = 1; at < sorted.size(); ++at) {
      below.offer(sorted[at - 1].second, ++counts[sorted[at - 1].second]);
      const Fork fork = {from_here[at], below};
      if (sorted[at].first == sorted[at - 1].first || fork.right() <= best.right()) continue;
      best = fork;
      threshold = std::midpoint(sorted[at - 1].first, sorted[at].first);
    }
    if (best.yes.label == best.no.label || std::isinf(threshold)) return std::nullopt;
    std::string amount = fmt::format("{:g}", threshold);
    if (finding.kind == Finding::Kind::capitals)
      amount = fmt::format("{:.1f}% of letters", 100 * threshold);
    if (finding.kind == Finding::Kind::length)
      amount = fmt::format("{:.0f} characters", std::floor(threshold));
    finding.rule = fmt::format("{} above {}, else {}", name_of(best.yes.label), amount,
                               name_of(best.no.label));
    return score(finding, most_gain_of_fork_,
                 [&](Row row) { return (number(row) > threshold ? best.yes : best.no).label; });
  }

  // By a table of its values, or if they are numbers and that does better, by a threshold.
  void try_column(const RowFacts::Column& column) {
    const auto value = [&](Row row) { return entry<std::uint64_t>(column.values, row, 0); };
    std::unordered_map<std::uint64_t, Leader> leaders;
    Leader among_filled;  // answers for a value that is new
    for (Label label = 0; label < std::ssize(by_class_); ++label) {
      std::unordered_map<std::uint64_t, std::int64_t> counts;
      for (const Row row : by_class_[label]) leaders[value(row)].offer(label, ++counts[value(row)]);
      among_filled.offer(label, std::ssize(by_class_[label]) - counts[0]);
    }
    const Finding by_table =
        score({Finding::Kind::column, column.name,
               fmt::format("the commonest label for each of {} values", leaders.size())},
              most_gain_, [&](Row row) {
                const auto found = leaders.find(value(row));
                return found == leaders.end() ? among_filled.label : found->second.label;
              });
    const auto by_size = try_threshold({Finding::Kind::column, column.name}, column.numbers, NAN);
    add(by_size && by_size->accuracy > by_table.accuracy ? *by_size : by_table);
  }

  const Corpus& corpus_;
  Split split_;
  std::vector<std::vector<Row>> by_class_;  // of the rows that rules are fitted on
  Label commonest_ = 0;
  double most_gain_ = 0;
  double most_gain_of_fork_ = 0;  // which at best gets one more class right
  Audit result_;
};

}  // namespace

std::string Finding::feature() const {
  if (kind == Kind::column && name.empty()) return "the unnamed column";
  constexpr const char* words[] = {"token", "column", "capitals in", "length of"};
  return fmt::format("{} {}", words[static_cast<int>(kind)], excerpt(name));
}

Audit audit(const Corpus& corpus, const Vocabulary& forms, std::uint64_t seed) {
  return Auditor(corpus, seed).run(forms);
}

}  // namespace gatework
