// The bytes of a file or of standard input, unpacked if they are compressed.
#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct archive;

namespace gatework {

class Gunzip;

class ByteStream {
 public:
  // "-" is standard input. Refuses, by name, formats that are often mistaken for a table.
  explicit ByteStream(const std::string& path);
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  ~ByteStream();

  // The next bytes, as soon as there are any, valid until the next call. Empty at the end.
  std::string_view read();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[noreturn]] void fail(std::string_view problem) const;

  std::function<void()> on_wait;  // as in TableOptions

 private:
  std::size_t read_into(std::span<char> room);
  void read_head();
  std::string_view read_file();
  void open_archive();
  bool enter_next_member();
  [[noreturn]] void fail_to_unpack() const;

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::unique_ptr<Gunzip> gunzip_;  // between the file and `archive_`, which may find a tar inside
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::vector<char> packed_;
  std::vector<char> unpacked_;
  std::size_t head_size_ = 0;  // bytes of `packed_` that were read to identify the format
};

}  // namespace gatework
