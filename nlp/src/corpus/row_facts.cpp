#include "gatework/nlp/row_facts.hpp"

#include <algorithm>
#include <cmath>

#include <utf8proc.h>
#include <xxhash.h>

#include "gatework/io/number.hpp"
#include "gatework/io/unicode.hpp"

namespace gatework {
namespace {

struct LetterCounts {
  std::size_t characters = 0;
  std::size_t upper = 0;
  std::size_t lower = 0;
};

// Counting in bytes, a block at a time, lets the compiler use whole vectors.
void tally_ascii(std::string_view text, LetterCounts& tally) {
  tally.characters += text.size();
  for (std::size_t first = 0; first < text.size(); first += 240) {
    unsigned char upper = 0;
    unsigned char lower = 0;
    for (const unsigned char byte : text.substr(first, 240)) {
      upper += static_cast<unsigned char>(byte - 'A') < 26 ? 1 : 0;
      lower += static_cast<unsigned char>(byte - 'a') < 26 ? 1 : 0;
    }
    tally.upper += upper;
    tally.lower += lower;
  }
}

LetterCounts tally_of(std::string_view text) {
  LetterCounts tally;
  while (!text.empty()) {
    const std::size_t ascii = unicode::ascii_prefix(text);
    tally_ascii(text.substr(0, ascii), tally);
    text.remove_prefix(ascii);
    if (text.empty()) break;
    const auto [code, size] = unicode::first_character(text);
    const utf8proc_category_t category = utf8proc_category(code);
    ++tally.characters;
    tally.upper += category == UTF8PROC_CATEGORY_LU ? 1 : 0;
    tally.lower += category == UTF8PROC_CATEGORY_LL ? 1 : 0;
    text.remove_prefix(size);
  }
  return tally;
}

template <class T>
void put(LargeVector<T>& list, std::int64_t row, T value, T missing) {
  list.resize(row + 1, missing);
  list[row] = value;
}

}  // namespace

RowFacts::Column* RowFacts::find(std::string_view name, bool is_text) {
  const std::int32_t spelling = spellings_.add(name);
  if (spelling == std::ssize(column_of_spelling_)) {
    const auto known = std::ranges::find(columns_, unicode::fold(name),
                                         [](const Column& any) { return unicode::fold(any.name); });
    column_of_spelling_.push_back(known - columns_.begin());
    if (known == columns_.end() && columns_.size() < most_columns) {
      columns_.push_back({std::string(unicode::trim(name)), is_text});
    }
  }
  const int column = column_of_spelling_[spelling];
  return column < most_columns && columns_[column].is_text == is_text ? &columns_[column] : nullptr;
}

void RowFacts::add_text(std::int64_t row, std::string_view column, std::string_view text) {
  Column* facts = text.empty() ? nullptr : find(column, true);
  if (facts == nullptr) return;
  const auto [characters, upper, lower] = tally_of(text);
  put<float>(facts->numbers, row, characters, 0);
  put<float>(facts->capitals, row, upper == 0 ? 0 : 1.0 * upper / (upper + lower), 0);
}

void RowFacts::add_other(std::int64_t row, std::string_view column, std::string_view value) {
  Column* facts = value.empty() ? nullptr : find(column, false);
  if (facts == nullptr) return;
  put(facts->numbers, row, parse_number<float>(value).value_or(NAN), NAN);
  put<std::uint64_t>(facts->values, row, XXH3_64bits(value.data(), value.size()), 0);
}

}  // namespace gatework
