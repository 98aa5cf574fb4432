#include "gatework/nlp/exploration.hpp"

#include <algorithm>
#include <future>
#include <ranges>
#include <set>

#include "exploration/phrases.hpp"

namespace gatework {
namespace {

using Numbers = std::vector<std::int64_t>;

Duplicates find_duplicates(const Corpus& corpus) {
  constexpr std::size_t most_examples = 10;
  const auto hash_of = [&](std::int64_t row) { return corpus.hashes[row]; };
  const auto rank_of = [](const Duplicates::Repeat& any) {
    return std::pair(any.labels.size() == 1, -any.rows);
  };
  Numbers rows = all_rows(corpus);
  std::ranges::stable_sort(rows, {}, hash_of);
  Duplicates found;
  const auto are_equal = [&](auto a, auto b) { return hash_of(a) == hash_of(b); };
  for (const auto copies : rows | std::views::chunk_by(are_equal)) {
    if (copies.size() == 1) continue;
    std::set<std::string> labels;
    for (const std::int64_t row : copies) labels.insert(corpus.classes[corpus.labels[row]]);
    const Duplicates::Repeat repeat = {
        corpus.passages[copies.front()], std::ssize(copies), {labels.begin(), labels.end()}};
    found.rows += repeat.rows - 1;
    found.conflicting_texts += labels.size() > 1 ? 1 : 0;
    found.conflicting_rows += labels.size() > 1 ? repeat.rows : 0;
    found.examples.insert(std::ranges::upper_bound(found.examples, rank_of(repeat), {}, rank_of),
                          repeat);
    if (found.examples.size() > most_examples) found.examples.pop_back();
  }
  return found;
}

// 1, 2, 5, 10, 20, 50 and so on.
std::int64_t next_round_number(std::int64_t number) {
  std::int64_t power = 1;
  while (power * 10 <= number) power *= 10;
  return number == 2 * power ? 5 * power : 2 * number;
}

// A limit applies to each column that is read apart.
Lengths::Cut cut_at(std::int64_t limit, const Corpus& corpus) {
  Lengths::Cut cut = {limit};
  for (std::int64_t row = 0; row < corpus.size(); ++row) {
    const std::int64_t before = cut.tokens;
    for (const TokenRows& column : corpus.columns) {
      cut.tokens += std::max<std::int64_t>(std::ssize(column.row(row)) - limit, 0);
    }
    cut.rows += cut.tokens > before ? 1 : 0;
  }
  return cut;
}

TokenRows join_columns(const Corpus& corpus) {
  TokenRows joined;
  for (std::int64_t row = 0; row < corpus.size(); ++row) {
    for (const TokenRows& column : corpus.columns) append(joined.tokens, column.row(row));
    joined.close_row();
  }
  return joined;
}

void measure_lengths(const Corpus& corpus, const TokenRows& rows, std::int64_t limit,
                     Exploration& result) {
  Numbers all;
  std::vector<Numbers> by_class(corpus.classes.size());
  for (std::int64_t row = 0; row < corpus.size(); ++row) {
    all.push_back(std::ssize(rows.row(row)));
    by_class[corpus.labels[row]].push_back(all.back());
  }
  std::ranges::sort(all);
  Lengths& lengths = result.lengths = {.total = std::ssize(rows.tokens),
                                       .shortest = all.front(),
                                       .median = all[all.size() / 2],
                                       .longest = all.back(),
                                       .limit = limit};
  std::set<std::int64_t> limits;
  if (limit != unlimited) limits.insert(limit);
  for (std::int64_t round = 10; round < all.back() && limits.size() < 5;
       round = next_round_number(round)) {
    if (2 * round >= lengths.median) limits.insert(round);
  }
  for (const std::int64_t each : limits) lengths.cuts.push_back(cut_at(each, corpus));

  const std::int64_t reach = all[all.size() * 99 / 100];
  while (lengths.bin_width * 48 < reach) lengths.bin_width = next_round_number(lengths.bin_width);
  const std::int64_t last_bin = reach / lengths.bin_width;
  for (std::size_t label = 0; label < by_class.size(); ++label) {
    Numbers& own = by_class[label];
    std::ranges::sort(own);
    ClassSummary& summary = result.classes.emplace_back(ClassSummary{
        corpus.classes[label], std::ssize(own), own[own.size() / 2], Numbers(last_bin + 1)});
    for (const std::int64_t length : own)
      ++summary.histogram[std::min(length / lengths.bin_width, last_bin)];
  }
}

}  // namespace

double Exploration::base_rate() const {
  return 1.0 * std::ranges::max_element(classes, {}, &ClassSummary::rows)->rows /
         report.rows.used();
}

Exploration explore(const std::vector<std::string>& sources, ReadOptions options,
                    const Recipe& recipe, int threads) {
  TextRules rules = recipe.text;
  rules.max_tokens = unlimited;
  Tokenizer tokenizer(rules);
  options.model.classes.clear();  // only those that have rows are described
  options.model.separate_columns = recipe.separates_columns();
  ExampleReader reader(sources, options, ReadPurpose::explore);
  const Corpus corpus = read_corpus(reader, tokenizer, true);
  std::future<Audit> findings =
      std::async(threads == 1 ? std::launch::deferred : std::launch::async,
                 [&] { return audit(corpus, tokenizer.forms(), recipe.training.seed); });

  const TokenRows joined = corpus.columns.size() > 1 ? join_columns(corpus) : TokenRows{};
  const TokenRows& rows = corpus.columns.size() > 1 ? joined : corpus.columns.front();
  Exploration result = {.report = reader.report(), .duplicates = find_duplicates(corpus)};
  measure_lengths(corpus, rows, recipe.text.max_tokens, result);
  find_phrases(corpus, rows, tokenizer.forms(), result);
  result.audit = findings.get();
  return result;
}

}  // namespace gatework
