// Tables with no syntax of their own: a text on each line, or one in the whole file.
#include <array>
#include <utility>

#include <fmt/format.h>

#include "formats.hpp"
#include "gatework/io/limits.hpp"
#include "gatework/io/unicode.hpp"

namespace gatework {
namespace {

constexpr std::string_view label_prefix = "__label__";

bool has_space_at(std::string_view line, std::size_t at) {
  return unicode::is_space(unicode::first_character(line.substr(at)).code);
}

std::size_t end_of_word(std::string_view line, std::size_t at) {
  while (at < line.size() && (unicode::is_continuation(line[at]) || !has_space_at(line, at))) ++at;
  return at;
}

// Where the first word that is a fastText label starts, from `from` on.
std::size_t find_label(std::string_view line, std::size_t from) {
  std::size_t at = line.find(label_prefix, from);
  while (at != std::string_view::npos && at > 0 &&
         !has_space_at(line, unicode::start_before(line, at))) {
    at = line.find(label_prefix, at + 1);
  }
  return at;
}

class PlainTable : public TableReader {
 public:
  explicit PlainTable(std::unique_ptr<TextStream> text) : text_(std::move(text)) {
    text_->stop_keeping();
    name_ = text_->name();
    columns_ = {"text"};
    naming_ = Naming::none;
  }

 protected:
  bool at_end() { return text_->at_end(); }

  // Returns false at the end of the text.
  bool read_line() {
    text_->skip_byte_order_mark();
    if (text_->at_end()) return false;
    row_ = {.line = text_->line()};
    field_.clear();
    append_line();
    return true;
  }

  // Returns whether a line end closed it.
  bool append_line() {
    if (!text_->copy_until('\n', '\n', field_)) text_->fail(text_->line(), field_too_long);
    return text_->take('\n');
  }

  const TableRow* finish_row(std::span<const std::string> fields) {
    row_.fault = text_->take_fault();
    if (row_.fault.empty()) row_.fields = fields;
    return &row_;
  }

  std::string field_;

 private:
  std::unique_ptr<TextStream> text_;
};

class LineTable final : public PlainTable {
 public:
  LineTable(std::unique_ptr<TextStream> text, bool to_the_end)
      : PlainTable(std::move(text)), to_the_end_(to_the_end) {
    if (at_end()) columns_.clear();
  }

 private:
  const TableRow* read() override {
    if (!read_line()) return nullptr;
    row_.is_blank = !to_the_end_ && unicode::trim(field_).empty();
    return finish_row({&field_, 1});
  }

  bool to_the_end_;
};

class WholeText final : public PlainTable {
 public:
  using PlainTable::PlainTable;

 private:
  const TableRow* read() override {
    if (std::exchange(row_.line, 1) > 0) return nullptr;
    while (append_line()) field_ += '\n';
    return finish_row({&field_, 1});
  }
};

class FastTextTable final : public PlainTable {
 public:
  FastTextTable(std::unique_ptr<TextStream> text, bool keep_blank_rows)
      : PlainTable(std::move(text)), keep_blank_rows_(keep_blank_rows) {
    columns_ = {"text", "label"};
  }

 private:
  const TableRow* read() override {
    do {
      if (!read_line()) return nullptr;
      row_.is_blank = unicode::trim(field_).empty();
    } while (row_.is_blank && !keep_blank_rows_);

    const std::string_view line = field_;
    auto& [words, label] = fields_;
    words.clear();
    std::vector<std::string_view> labels;
    std::size_t done = 0;
    for (std::size_t at = find_label(line, 0); at != std::string_view::npos;
         at = find_label(line, done)) {
      words += line.substr(done, at - done);
      at += label_prefix.size();
      done = end_of_word(line, at);
      labels.push_back(line.substr(at, done - at));
    }
    words += line.substr(done);
    label = fmt::to_string(fmt::join(labels, "', '"));
    if (labels.size() > 1) label = fmt::format("['{}']", label);
    return finish_row(fields_);
  }

  bool keep_blank_rows_;
  std::array<std::string, 2> fields_;
};

}  // namespace

Table open_lines(std::unique_ptr<TextStream> text, bool to_the_end) {
  return std::make_unique<LineTable>(std::move(text), to_the_end);
}

Table open_whole_text(std::unique_ptr<TextStream> text) {
  return std::make_unique<WholeText>(std::move(text));
}

bool has_fasttext_label(std::string_view line) {
  return find_label(line, 0) != std::string_view::npos;
}

Table open_fasttext(std::unique_ptr<TextStream> text, const TableOptions& options) {
  return std::make_unique<FastTextTable>(std::move(text), options.keep_blank_rows);
}

}  // namespace gatework
