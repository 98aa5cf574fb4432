#include "gatework/nlp/corpus.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include <fmt/format.h>
#include <utf8proc.h>
#include <xxhash.h>

#include "gatework/io/printable.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/wording.hpp"

namespace gatework {
namespace {

constexpr auto ascii_lower_case = [] {
  std::array<char, 128> table{};
  for (int code = 0; code < 128; ++code) {
    table[code] = static_cast<char>(code >= 'A' && code <= 'Z' ? code - 'A' + 'a' : code);
  }
  return table;
}();

// Copies `text` in lower case and without spaces. Returns the end of the copy.
char* squeeze(std::string_view text, char* out) {
  while (!text.empty()) {
    const std::size_t ascii = unicode::ascii_prefix(text);
    for (const unsigned char byte : text.substr(0, ascii)) {
      *out = ascii_lower_case[byte];
      out += byte > ' ' ? 1 : 0;
    }
    text.remove_prefix(ascii);
    if (text.empty()) break;

    const auto [code, size] = unicode::first_character(text);
    if (!unicode::is_space(code)) out = unicode::write_character(utf8proc_tolower(code), out);
    text.remove_prefix(size);
  }
  return out;
}

// A hash that is the same for texts that differ only in case and spacing.
class TextHash {
 public:
  // `text` must be valid UTF-8 in NFC.
  void add(std::string_view text) {
    const std::size_t room = size_ + 2 * text.size();  // lower case may be longer
    squeezed_.resize(std::max(squeezed_.size(), room));
    size_ = squeeze(text, squeezed_.data() + size_) - squeezed_.data();
  }
  // Of all that was added since the last call.
  std::uint64_t finish() { return XXH3_64bits(squeezed_.data(), std::exchange(size_, 0)); }

 private:
  std::string squeezed_;
  std::size_t size_ = 0;
};

void drop_rows_of(std::span<const std::int32_t> dropped, Corpus& corpus) {
  std::vector<std::int64_t> kept = all_rows(corpus);
  std::erase_if(kept,
                [&](auto row) { return std::ranges::binary_search(dropped, corpus.labels[row]); });
  const auto thin = [&kept](auto& list) {
    std::remove_reference_t<decltype(list)> left;
    for (const std::int64_t row : kept) {
      if (row < std::ssize(list)) left.push_back(list[row]);
    }
    list = std::move(left);
  };
  const auto thin_rows = [&kept](TokenRows& rows) {
    TokenRows left;
    for (const std::int64_t row : kept) {
      append(left.tokens, rows.row(row));
      left.close_row();
    }
    rows = std::move(left);
  };
  std::ranges::for_each(corpus.columns, thin_rows);
  thin_rows(corpus.text_sizes);
  thin(corpus.labels);
  thin(corpus.hashes);
  thin(corpus.groups);
  thin(corpus.passages);
  for (RowFacts::Column& column : corpus.facts.columns()) {
    thin(column.numbers);
    thin(column.capitals);
    thin(column.values);
  }
}

// Calls look(its number, the text) for each stripped text.
template <class Look>
void add_tokens(const Example& example, Tokenizer& tokenizer, bool apart, Corpus& corpus,
                Look look) {
  corpus.columns.resize(apart ? example.texts.size() : 1);
  thread_local std::vector<std::int32_t> tokens;
  tokens.clear();
  for (std::size_t at = 0; at < example.texts.size(); ++at) {
    const std::string_view text = tokenizer.strip(example.texts[at]);
    const std::size_t before = tokens.size();
    tokenizer.append(text, tokens);
    corpus.text_sizes.tokens.push_back(tokens.size() - before);
    look(at, text);
    if (!apart && at + 1 < example.texts.size()) continue;
    TokenRows& column = corpus.columns[apart ? at : 0];
    append(column.tokens, tokens);
    column.close_row();
    tokens.clear();
  }
  corpus.text_sizes.close_row();
  corpus.labels.push_back(example.label);
}

}  // namespace

void Passages::push_back(const Passage& passage) {
  for (const std::string* part : {&passage.place, &passage.text}) {
    append(letters_, *part);
    starts_.push_back(letters_.size());
  }
}

Passage Passages::operator[](std::size_t row) const {
  const auto part = [this](std::size_t at) {
    return std::string(letters_.data() + starts_[at], letters_.data() + starts_[at + 1]);
  };
  return {part(2 * row), part(2 * row + 1)};
}

void Corpus::add(const Example& example, Tokenizer& tokenizer, bool apart) {
  add_tokens(example, tokenizer, apart, *this, [](std::size_t, std::string_view) {});
}

Passage passage_of(const Example& example) {
  constexpr std::size_t longest = 280;  // bytes
  Passage passage = {.place = fmt::format("{}:{}", example.file, example.line)};
  std::string& start = passage.text;
  for (const std::string_view text : example.texts) {
    if (!start.empty() && !text.empty()) start += " | ";
    start += text.substr(0, longest + 1);
  }
  if (start.size() <= longest) return passage;
  start.resize(unicode::valid_prefix(std::string_view(start).substr(0, longest)));
  start += "…";
  return passage;
}

Corpus read_corpus(ExampleReader& examples, Tokenizer& tokenizer, bool keep_passages) {
  Corpus corpus;
  TextHash hash;
  while (const Example* example = examples.next()) {
    const std::int64_t row = corpus.size();
    add_tokens(*example, tokenizer, examples.separates_columns(), corpus, [&](auto at, auto text) {
      hash.add(text);
      corpus.facts.add_text(row, example->fields[at].column, text);
    });
    corpus.hashes.push_back(hash.finish());
    for (const auto& [column, value] : example->fields.subspan(example->texts.size())) {
      corpus.facts.add_other(row, column, value);
    }
    hash.add(example->group);
    corpus.groups.push_back(example->group.empty() ? 0 : hash.finish());
    if (keep_passages) corpus.passages.push_back(passage_of(*example));
  }
  examples.require_usable_rows();
  corpus.classes = examples.classes();
  if (examples.purpose() == ReadPurpose::eval) return corpus;

  const std::vector<std::int32_t> rare = examples.reject_rare_labels();
  if (!rare.empty()) drop_rows_of(rare, corpus);
  corpus.label_type = sort_classes(rare, examples.has_text_labels(), corpus.classes, corpus.labels);
  if (corpus.classes.size() < 2 && examples.purpose() == ReadPurpose::train) {
    throw Error(fmt::format(
        "{}: every row is of the one class {}, and training needs at least two classes; {}add "
        "rows of another class",
        examples.file_names(), excerpt(corpus.classes.front()),
        advice("check {}, or ", {setting::label.name()})));
  }
  return corpus;
}

std::int64_t count_overlap(const Corpus& corpus, std::span<const std::int64_t> rows,
                           const Corpus& other) {
  const auto hash_of = [&](std::int64_t row) { return corpus.hashes[row]; };
  auto hashes = rows | std::views::transform(hash_of) | std::ranges::to<std::vector>();
  std::ranges::sort(hashes);
  return std::ranges::count_if(
      other.hashes, [&](std::uint64_t hash) { return std::ranges::binary_search(hashes, hash); });
}

std::vector<std::int64_t> all_rows(const Corpus& corpus) {
  return std::views::iota(std::int64_t{0}, corpus.size()) | std::ranges::to<std::vector>();
}

}  // namespace gatework
