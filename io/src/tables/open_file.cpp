// Decides what a file is. Every command comes through here, so all read it alike.
#include <algorithm>
#include <filesystem>
#include <initializer_list>

#include "formats.hpp"
#include "gatework/io/limits.hpp"
#include "gatework/io/unicode.hpp"

namespace gatework {
namespace {

constexpr std::string_view leading_space = " \t\n";

enum class Format : std::uint8_t { unknown, delimited, json, text, fasttext };

Format format_by_name(std::filesystem::path path) {
  const auto ends_in = [&path](std::initializer_list<std::string_view> endings) {
    const std::string ending = path.extension();
    return unicode::ascii_prefix(ending) == ending.size() &&
           std::ranges::contains(endings, unicode::lower(ending));
  };
  while (ends_in({".gz", ".zst", ".zip", ".bz2", ".xz", ".lzma", ".lz", ".lz4", ".z"})) {
    path = path.stem();
  }
  if (ends_in({".csv", ".tsv", ".tab", ".psv"})) return Format::delimited;
  if (ends_in({".json", ".jsonl", ".ndjson"})) return Format::json;
  return ends_in({".txt"}) ? Format::text : Format::unknown;
}

// The first few characters that are not white space, as long as they are opening brackets.
std::string opening_of(TextStream& text) {
  const TextStream::Position start = text.position();
  std::string opening;
  do {
    text.skip_any_of(leading_space);
    if (text.at_end()) break;
    opening += text.window().front();
    text.skip(1);
  } while (opening.size() < 3 && (opening.back() == '[' || opening.back() == '{'));
  text.seek(start);
  return opening;
}

// Prose may well start with a bracket, so `among_prose` an object's first key must follow.
bool looks_like_json(TextStream& text, bool among_prose) {
  const std::string opening = opening_of(text);
  if (among_prose) return opening == "{\"" || opening == "[{\"";
  return opening.size() > 1 && opening.find_first_of("\"{}[]", 1) == 1;
}

bool is_web_page(std::string_view head) {
  const std::string start =
      unicode::lower(head.substr(0, unicode::ascii_prefix(head.substr(0, 256))));
  if (start.starts_with("<!--") || start.starts_with("<?xml")) return start.contains("<html");
  return start.starts_with("<!doctype html") || start.starts_with("<html");
}

// How many known names a line has between its delimiters. None if it has no name of a text column,
// or if it has a piece that is too long for a name.
std::size_t count_known_names(std::string_view line, char delimiter,
                              const ExpectedColumns& expected) {
  const std::size_t longest_name = delimiter == '\t' ? 256 : 48;
  std::size_t texts = 0;
  std::size_t labels = 0;
  for (std::size_t start = 0; start < line.size();) {
    const std::size_t end = std::min(line.find(delimiter, start), line.size());
    if (end - start > longest_name) return 0;
    std::string_view name = unicode::trim(line.substr(start, end - start));
    if (name.size() > 2 && name.front() == '"' && name.back() == '"')
      name = name.substr(1, name.size() - 2);
    texts += expected.is_text(name) ? 1 : 0;
    labels += expected.is_label(name) ? 1 : 0;
    start = end + 1;
  }
  return texts > 0 ? texts + labels : 0;
}

// Prose can start with a word such as "Article" too. So a header must have two known names, or one
// among names that are single words or have tabs between them.
bool is_header(std::string_view line, bool needs_two, Place place,
               const ExpectedColumns& expected) {
  if (line.ends_with('.')) return false;
  const bool has_spaces = line.contains(' ');
  return std::ranges::any_of(std::string_view("\t|;,"), [&](char delimiter) {
    const bool is_split = line.substr(0, line.size() - 1).contains(delimiter);
    const bool is_unlike_prose =
        place == Place::alone ? !has_spaces || delimiter == '\t' : !has_spaces && is_split;
    return count_known_names(line, delimiter, expected) >= (is_unlike_prose && !needs_two ? 1 : 2);
  });
}

// A file that stands alone may have title rows above its header.
bool has_header(std::string_view head, Place place, const ExpectedColumns& expected) {
  for (int row = 0; row < (place == Place::alone ? most_sampled_rows : 1) && !head.empty(); ++row) {
    const std::string_view line = head.substr(0, head.find('\n'));
    if (is_header(line, row > 0, place, expected)) return true;
    head.remove_prefix(std::min(line.size() + 1, head.size()));
  }
  return false;
}

Format choose_format(TextStream& text, Format named, Place place, const TableOptions& options,
                     const ExpectedColumns& expected) {
  const bool is_in_folder = place == Place::in_folder;
  const bool asks_for_table =
      !is_in_folder && (expected.are_requested || !options.delimiter.empty());
  const bool may_be_prose =
      is_in_folder ? named != Format::delimited && named != Format::json : named == Format::text;
  if (named != Format::json && options.delimiter.empty() && looks_like_json(text, may_be_prose)) {
    return Format::json;
  }
  std::string_view head = text.window();
  head.remove_prefix(std::min(head.find_first_not_of(leading_space), head.size()));
  if (options.header && !(is_in_folder && may_be_prose) && is_web_page(head)) {
    text.fail(1,
              "this is a web page, not data; download the file again from its raw or direct link");
  }
  if (named == Format::json) return Format::json;
  if (options.header && options.delimiter.empty() &&
      has_fasttext_label(head.substr(0, head.find('\n')))) {
    return Format::fasttext;
  }
  if (!may_be_prose || asks_for_table) return Format::delimited;
  return options.header && has_header(head, place, expected) ? Format::delimited : Format::text;
}

}  // namespace

Table open_file(std::unique_ptr<ByteStream> bytes, const std::string& path, Place place,
                const TableOptions& options, const ExpectedColumns& expected) {
  Format named = format_by_name(path);
  // What is packed may be a workbook, or be packed in its turn.
  for (int depth = 0; bytes->archive() != nullptr; ++depth) {
    if (bytes->archive()->is_office_document()) return open_workbook(*bytes, options, expected);
    if (depth == max_packing_depth) bytes->fail(packed_too_deep);
    const Format inner = format_by_name(bytes->archive()->member());
    if (inner != Format::unknown) named = inner;
    const std::shared_ptr<ByteStream> outer = std::move(bytes);
    bytes = std::make_unique<ByteStream>([outer] { return outer->read(); }, outer->name());
  }
  auto text =
      std::make_unique<TextStream>(std::move(bytes), options.encoding, options.skip_bad_bytes);
  if (options.lines) return open_lines(std::move(text), true);
  switch (choose_format(*text, named, place, options, expected)) {
    case Format::json:
      return open_json(std::move(text), place, options, expected);
    case Format::fasttext:
      return open_fasttext(std::move(text), options);
    case Format::text:
      return place == Place::alone ? open_lines(std::move(text), false)
                                   : open_whole_text(std::move(text));
    default:
      return open_delimited(std::move(text), options, expected);
  }
}

}  // namespace gatework
