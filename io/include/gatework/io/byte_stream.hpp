// The bytes of a file or of standard input, unpacked if they are compressed.
#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "gatework/io/archive.hpp"

namespace gatework {

constexpr std::string_view other_office_document =
    "this is an office document, but not an .xlsx workbook without a password; save it as one, or "
    "as CSV (UTF-8)";

// Both constructors refuse, by name, formats that are often mistaken for a table.
class ByteStream {
 public:
  // "-" is standard input. `on_wait` is as in TableOptions.
  explicit ByteStream(const std::string& path, std::function<void()> on_wait = {});
  // For a file inside another. The name must be printable.
  ByteStream(ByteSource source, std::string name);
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;

  // The next bytes, as soon as there are any, valid until the next call. Empty at the end. An
  // archive must hold only one file.
  std::string_view read();

  // Null unless the bytes are packed.
  Archive* archive() { return archive_.get(); }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  void identify();
  std::string_view read_file();
  std::string_view read_packed();

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_ = {nullptr, nullptr};
  std::function<void()> on_wait_;
  std::vector<char> buffer_;
  ByteSource source_;
  std::string head_;  // what was read to identify the format
  bool head_is_given_ = false;
  bool ended_ = false;
  std::unique_ptr<Archive> archive_;
};

}  // namespace gatework
