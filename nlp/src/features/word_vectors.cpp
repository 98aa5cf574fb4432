#include "gatework/nlp/word_vectors.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

#include "gatework/io/limits.hpp"
#include "gatework/io/number.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/io/text_stream.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

// The lines that are not blank, with single spaces between their fields.
class Lines {
 public:
  explicit Lines(const std::string& path) : text_(path, "") {}

  bool next() {
    line_.clear();
    while (line_.empty() && !text_.at_end()) {
      number_ = text_.line();
      if (!text_.copy_until('\n', '\n', line_)) fail(field_too_long);
      text_.take('\n');
      tidy();
    }
    return !line_.empty();
  }

  [[nodiscard]] std::string_view line() const { return line_; }
  [[nodiscard]] std::int64_t spaces() const { return spaces_; }
  TextStream& text() { return text_; }
  [[noreturn]] void fail(std::string_view problem) const { text_.fail(number_, problem); }

 private:
  void tidy() {
    line_.erase(line_.find_last_not_of(" \t") + 1);
    // One pass without branches finds the usual case, in which nothing more needs doing.
    unsigned spaces = 0;
    unsigned char untidy = 0;
    const char* bytes = line_.c_str();
    for (std::size_t at = 0; at < line_.size(); ++at) {
      const unsigned char is_space = bytes[at] == ' ' ? 1 : 0;
      spaces += is_space;
      untidy |= (bytes[at] == '\t' ? 1 : 0) | (is_space & (bytes[at + 1] == ' ' ? 1 : 0));
    }
    spaces_ = spaces;
    if (untidy == 0) return;
    std::ranges::replace(line_, '\t', ' ');
    const auto both_spaces = [](char a, char b) { return a == ' ' && b == ' '; };
    line_.erase(std::unique(line_.begin(), line_.end(), both_spaces), line_.end());
    spaces_ = std::ranges::count(line_, ' ');
  }

  TextStream text_;
  std::string line_;
  std::int64_t number_ = 1;
  std::int64_t spaces_ = 0;
};

struct VectorLayout {
  std::int64_t width = 0;
  std::optional<std::int64_t> words;  // as the header promises
};

// Of the fields after the first.
std::int64_t count_final_numbers(std::string_view line) {
  std::int64_t count = 0;
  for (std::size_t space; (space = line.rfind(' ')) != std::string_view::npos;
       line = line.substr(0, space)) {
    if (!parse_number<double>(line.substr(space + 1))) break;
    ++count;
  }
  return count;
}

// Leaves `lines` before the first vector.
VectorLayout find_layout(Lines& lines) {
  const TextStream::Position start = lines.text().position();
  if (!lines.next()) lines.fail("there are no word vectors in this file");
  if (lines.spaces() == 1) {
    const std::size_t space = lines.line().find(' ');
    const auto words = parse_number<std::int64_t>(lines.line().substr(0, space));
    const auto width = parse_number<std::int64_t>(lines.line().substr(space + 1));
    if (words && width) return {*width, words};
  }
  // A word may end in a number and a line may be cut off, so no single line decides.
  std::vector<std::int64_t> widths = {count_final_numbers(lines.line())};
  while (widths.size() < 5 && lines.next()) widths.push_back(count_final_numbers(lines.line()));
  lines.text().seek(start);
  return {
      std::ranges::max(widths, {}, [&](auto width) { return std::ranges::count(widths, width); })};
}

void append_numbers(const Lines& lines, std::string_view fields, std::vector<float>& values) {
  for (const char* at = fields.begin(); at != fields.end();) {
    double number = 0;  // a float would refuse what is too small for it
    const auto [end, error] = std::from_chars(++at, fields.end(), number);
    values.push_back(static_cast<float>(std::clamp(number, -1e38, 1e38)));
    const bool valid = error == std::errc() && std::abs(number) < 1e38;
    if (!valid || (end != fields.end() && *end != ' ')) {
      lines.fail(fmt::format("{} is not a finite number; the line may be cut off",
                             excerpt({at, std::find(at, fields.end(), ' ')})));
    }
    at = end;
  }
}

}  // namespace

WordVectors read_word_vectors(const std::string& path,
                              const std::function<bool(std::string_view)>& wanted) {
  if (path.ends_with(".bin") || path.ends_with(".bin.gz")) {
    throw Error(printable(path) + ": binary vectors cannot be read; use the .vec or .txt file");
  }
  Lines lines(path);
  const VectorLayout layout = find_layout(lines);
  lines.text().stop_keeping();
  if (layout.width < 1 || layout.width > static_cast<std::int64_t>(max_columns)) {
    lines.text().fail(1,
                      "these are not word vectors, which have on each line a word and from 1 to "
                      "10,000 numbers, with spaces between");
  }
  WordVectors vectors = {.width = static_cast<int>(layout.width)};
  std::string composed;
  while (lines.next()) {
    if (lines.spaces() < layout.width) {
      lines.fail(fmt::format("this line is cut off, at {} of its {} numbers; copy the file again",
                             lines.spaces(), layout.width));
    }
    ++vectors.words_in_file;
    std::size_t end = lines.line().find(' ');
    int numbers_in_word = 0;  // one may be part of a name
    for (auto extra = lines.spaces() - layout.width; extra > 0; --extra) {
      const std::size_t start = end + 1;
      end = lines.line().find(' ', start);
      if (!parse_number<double>(lines.line().substr(start, end - start)) || ++numbers_in_word < 2)
        continue;
      lines.fail(
          fmt::format("this line has more than {} numbers; it may be cut off and run into the "
                      "next, or the header may be wrong",
                      layout.width));
    }
    const std::string_view word = unicode::to_nfc(lines.line().substr(0, end), composed);
    if (word.empty() || vectors.words.find(word) != Vocabulary::unknown || !wanted(word)) continue;
    vectors.words.add(word);
    append_numbers(lines, lines.line().substr(end), vectors.values);
  }
  if (layout.words.value_or(0) > vectors.words_in_file) {
    lines.fail(fmt::format("the file ends after {} of the {} words that its header promises",
                           vectors.words_in_file, layout.words.value_or(0)));
  }
  return vectors;
}

}  // namespace gatework
