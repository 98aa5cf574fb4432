// A file's text as valid UTF-8 with \n for every line end, read piece by piece.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include "gatework/io/byte_stream.hpp"

namespace gatework {

class TextStream {
 public:
  struct Position {
    std::size_t offset = 0;
    std::int64_t line = 1;
  };

  // `encoding` is a name that iconv knows, or empty for UTF-8. Bytes that are not of it are an
  // error; or with `skip_bad_bytes` they are read as U+FFFD, and the reader must call take_fault().
  TextStream(std::unique_ptr<ByteStream> bytes, const std::string& encoding, bool skip_bad_bytes);
  TextStream(const std::string& path, const std::string& encoding)
      : TextStream(std::make_unique<ByteStream>(path), encoding, false) {}

  // Describes the first bad byte that has been passed since the last call, if there was one.
  std::string take_fault() { return bad_bytes_.empty() ? std::string() : take_bad_bytes(); }

  // Some of the unread text. Waits for input only when there is none, and is empty only at the end.
  std::string_view window() {
    if (at_.offset == text_.size()) refill();
    return std::string_view(text_).substr(at_.offset);
  }
  bool at_end() { return window().empty(); }
  bool next_is(char expected) { return window().starts_with(expected); }

  void skip(std::size_t size);
  void skip_any_of(std::string_view characters);
  // Files that were joined with `cat` may have one at the start of any line.
  void skip_byte_order_mark();
  // Skips the next character if it is the expected one.
  bool take(char expected);
  // Moves text to `field`, up to either stop or the end. Gives up, and returns false, once the
  // field is over its limit.
  bool copy_until(char stop, char other_stop, std::string& field);

  // All text is kept at first, so that a reader can look ahead and come back. After
  // stop_keeping(), earlier positions are void and text is dropped once it has been read.
  [[nodiscard]] Position position() const { return at_; }
  void seek(Position position) { at_ = position; }
  void stop_keeping() { keeping_ = false; }

  [[nodiscard]] const std::string& name() const { return bytes_->name(); }
  [[nodiscard]] std::int64_t line() const { return at_.line; }
  // "file:line: problem"
  [[nodiscard]] std::string describe(std::int64_t line, std::string_view problem) const;
  [[noreturn]] void fail(std::int64_t line, std::string_view problem) const;

 private:
  struct BadByte {
    std::size_t offset = 0;  // in all of the text
    std::int64_t line = 0;
    char value = 0;
  };

  void refill();
  void decode();
  void append(std::string_view text);
  void replace_bad_byte();
  std::string take_bad_bytes();
  [[nodiscard]] std::string describe(BadByte bad) const;

  std::unique_ptr<ByteStream> bytes_;
  std::string encoding_;
  std::unique_ptr<void, int (*)(void*)> converter_;
  bool skip_bad_bytes_;
  std::deque<BadByte> bad_bytes_;
  std::size_t dropped_ = 0;  // how much text came before `text_`
  std::string raw_;
  std::string_view undecoded_;  // the end of `raw_`
  std::string converted_;
  std::string text_;
  Position at_;
  bool keeping_ = true;
  bool ended_ = false;
  bool after_return_ = false;
};

}  // namespace gatework
