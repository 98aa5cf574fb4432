#include "gatework/io/text_stream.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include "gatework/io/limits.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/wording.hpp"

namespace gatework {
namespace {

// The bytes of a code unit, by which to step past a bad one and stay in step.
std::size_t unit_size(std::string_view encoding) {
  if (encoding.find_first_of("uU") != 0) return 1;
  if (encoding.contains("32")) return 4;
  return encoding.contains("16") ? 2 : 1;
}

}  // namespace

TextStream::TextStream(std::unique_ptr<ByteStream> bytes, const std::string& encoding,
                       bool skip_bad_bytes)
    : bytes_(std::move(bytes)),
      encoding_(encoding),
      converter_(nullptr, iconv_close),
      skip_bad_bytes_(skip_bad_bytes) {
  if (!encoding.empty()) {
    iconv_t converter = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
      throw Error(fmt::format("{} is not known; `iconv --list` prints the names",
                              setting::encoding.with(excerpt(encoding))));
    }
    converter_.reset(converter);
  }
  skip_byte_order_mark();
}

void TextStream::skip_byte_order_mark() {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (window().starts_with(byte_order_mark)) skip(byte_order_mark.size());
}

void TextStream::skip(std::size_t size) {
  const std::string_view passed(text_.data() + at_.offset, size);
  for (std::size_t end = passed.find('\n'); end != std::string_view::npos;
       end = passed.find('\n', end + 1)) {
    ++at_.line;
  }
  at_.offset += size;
}

void TextStream::skip_any_of(std::string_view characters) {
  const std::int64_t first_line = line();
  for (std::size_t skipped = 0; !at_end() && characters.contains(window().front());) {
    const std::size_t size = std::min(window().find_first_not_of(characters), window().size());
    skip(size);
    skipped += size;
    if (skipped > max_field_bytes) fail(first_line, field_too_long);
  }
}

bool TextStream::take(char expected) {
  if (!next_is(expected)) return false;
  ++at_.offset;
  if (expected == '\n') ++at_.line;
  return true;
}

bool TextStream::copy_until(char stop, char other_stop, std::string& field) {
  // Short pieces bound the work lost in searching for one stop when the other comes first.
  constexpr std::size_t piece_size = 1024;
  while (!at_end()) {
    const std::string_view piece = window().substr(0, piece_size);
    std::string_view wanted = piece.substr(0, piece.find(stop));
    if (other_stop != stop) wanted = wanted.substr(0, wanted.find(other_stop));
    field += wanted;
    if (other_stop == '\n') {
      at_.offset += wanted.size();  // with no line ends to count
    } else {
      skip(wanted.size());
    }
    if (field.size() > max_field_bytes) return false;
    if (wanted.size() < piece.size()) break;
  }
  return true;
}

std::string TextStream::describe(std::int64_t line, std::string_view problem) const {
  return fmt::format("{}:{}: {}", name(), line, problem);
}

void TextStream::fail(std::int64_t line, std::string_view problem) const {
  throw Error(describe(line, problem));
}

// It suggests no encoding that has just failed.
std::string TextStream::describe(BadByte bad) const {
  const auto is_named = [this](std::string_view part) { return encoding_.contains(part); };
  const auto value = static_cast<unsigned char>(bad.value);
  std::string example = advice("{} for CSV from Excel", {setting::encoding.with("windows-1252")});
  if (is_named("1252")) {
    example = advice("{}, which has every byte, or {} for UTF-8",
                     {setting::encoding.with("latin1"), setting::default_encoding.name()});
  } else if (!is_named("16") && bad.offset == 0 && value >= 0xFE) {
    example = advice("{} for Excel's \"Unicode Text\"", {setting::encoding.with("utf-16")});
  }
  return fmt::format("the byte 0x{:02X} is not valid {}{}", value,
                     converter_ ? printable(encoding_) : "UTF-8",
                     advice("; name the file's encoding, as in {}", {example}));
}

std::string TextStream::take_bad_bytes() {
  std::string fault;
  while (!bad_bytes_.empty() && bad_bytes_.front().offset < dropped_ + at_.offset) {
    if (fault.empty()) fault = describe(bad_bytes_.front());
    bad_bytes_.pop_front();
  }
  return fault;
}

void TextStream::replace_bad_byte() {
  const BadByte bad = {dropped_ + text_.size(), line(), undecoded_.front()};
  // At the very start it is the wrong encoding, and no single row's fault.
  const bool is_order_mark = bad.offset == 0 && static_cast<unsigned char>(bad.value) >= 0xFE;
  if (!skip_bad_bytes_ || is_order_mark) fail(line(), describe(bad));
  // A reader that is not looking ahead would have taken the last if it were of another row.
  if (bad_bytes_.empty() || (keeping_ && bad_bytes_.back().line != bad.line))
    bad_bytes_.push_back(bad);
  append("\uFFFD");
  const std::size_t unit = converter_ ? unit_size(encoding_) : 1;
  undecoded_.remove_prefix(std::min(unit, undecoded_.size()));
}

// Bad bytes are met only once all text before them has been read, so the line is theirs.
void TextStream::refill() {
  constexpr std::size_t longest_character = 8;
  if (!keeping_) {
    dropped_ += text_.size();
    text_.clear();
    at_.offset = 0;
  }
  if (text_.size() > max_row_bytes) fail(line(), row_too_long);
  while (at_.offset == text_.size()) {
    if (undecoded_.size() >= longest_character || (ended_ && !undecoded_.empty())) {
      replace_bad_byte();
    } else if (ended_) {
      return;
    } else {
      const std::string_view bytes = bytes_->read();
      ended_ = bytes.empty();
      raw_.erase(0, raw_.size() - undecoded_.size());
      undecoded_ = raw_ += bytes;
    }
    decode();
  }
}

// Takes whole characters from `undecoded_`, and leaves the rest from the first bad or partial one.
void TextStream::decode() {
  if (!converter_) {
    const std::size_t size = unicode::valid_prefix(undecoded_);
    append(undecoded_.substr(0, size));
    undecoded_.remove_prefix(size);
    return;
  }
  constexpr std::size_t most_growth = 16;
  converted_.resize(std::max(converted_.size(), (undecoded_.size() + 1) * most_growth));
  std::size_t in_left = undecoded_.size();
  std::size_t out_left = converted_.size();
  char* in = raw_.data() + raw_.size() - in_left;
  char* out = converted_.data();
  iconv(converter_.get(), ended_ && in_left == 0 ? nullptr : &in, &in_left, &out, &out_left);
  append({converted_.data(), out});
  undecoded_.remove_prefix(undecoded_.size() - in_left);
}

void TextStream::append(std::string_view text) {
  while (!text.empty()) {
    if (after_return_ && text.front() == '\n') text.remove_prefix(1);
    const std::size_t end = text.find('\r');
    text_ += text.substr(0, end);
    after_return_ = end != std::string_view::npos;
    if (!after_return_) return;
    text_ += '\n';
    text.remove_prefix(end + 1);
  }
}

}  // namespace gatework
