#include "table/text_stream.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include "gatework/kernels/error.hpp"
#include "gatework/nlp/printable.hpp"
#include "table/limits.hpp"
#include "unicode.hpp"

namespace gatework {
namespace {

constexpr auto npos = std::string_view::npos;

}  // namespace

TextStream::TextStream(const std::string& path, const std::string& encoding)
    : bytes_(path), encoding_(encoding), converter_(nullptr, iconv_close) {
  if (!encoding.empty()) {
    iconv_t converter = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
      throw Error(fmt::format("--encoding {} is not known; `iconv --list` prints the names",
                              excerpt(encoding)));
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
  for (std::size_t end = passed.find('\n'); end != npos; end = passed.find('\n', end + 1)) {
    ++at_.line;
  }
  at_.offset += size;
}

void TextStream::skip_any_of(std::string_view characters) {
  const std::int64_t first_line = line();
  for (std::size_t skipped = 0; !at_end() && characters.find(window().front()) != npos;) {
    const std::size_t size = std::min(window().find_first_not_of(characters), window().size());
    skip(size);
    skipped += size;
    if (skipped > max_field_bytes) fail(first_line, field_too_long);
  }
}

bool TextStream::take(char expected) {
  if (!next_is(expected)) return false;
  skip(1);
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
    skip(wanted.size());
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

// Bad bytes are reported only once all text before them has been read, so the line is theirs.
void TextStream::refill() {
  constexpr std::size_t longest_character = 8;
  if (!keeping_) {
    text_.clear();
    at_.offset = 0;
  }
  if (text_.size() > max_row_bytes) fail(line(), row_too_long);
  while (at_.offset == text_.size()) {
    if (undecoded_.size() >= longest_character || (ended_ && !undecoded_.empty())) {
      fail(line(), fmt::format("the byte 0x{:02X} is not valid {}; name the file's encoding, as in "
                               "--encoding windows-1252, latin1 or utf-16",
                               static_cast<unsigned char>(undecoded_.front()),
                               converter_ ? printable(encoding_) : "UTF-8"));
    }
    if (ended_) return;
    const std::string_view bytes = bytes_.read();
    ended_ = bytes.empty();
    undecoded_ += bytes;
    decode();
  }
}

// Takes whole characters from `undecoded_`, and leaves the rest from the first bad or partial one.
void TextStream::decode() {
  if (!converter_) {
    const std::size_t size = unicode::valid_prefix(undecoded_);
    append({undecoded_.data(), size});
    undecoded_.erase(0, size);
    return;
  }
  constexpr std::size_t most_growth = 16;
  converted_.resize((undecoded_.size() + 1) * most_growth);
  char* in = undecoded_.data();
  char* out = converted_.data();
  std::size_t in_left = undecoded_.size();
  std::size_t out_left = converted_.size();
  iconv(converter_.get(), ended_ ? nullptr : &in, &in_left, &out, &out_left);
  append({converted_.data(), out});
  undecoded_.erase(0, undecoded_.size() - in_left);
}

void TextStream::append(std::string_view text) {
  while (!text.empty()) {
    if (after_return_ && text.front() == '\n') text.remove_prefix(1);
    const std::size_t end = text.find('\r');
    text_ += text.substr(0, end);
    after_return_ = end != npos;
    if (!after_return_) return;
    text_ += '\n';
    text.remove_prefix(end + 1);
  }
}

}  // namespace gatework
