// Unpacks gzip with zlib, which verifies its checksum. libarchive would let a changed byte pass.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include <zlib.h>

namespace gatework {

class Gunzip {
 public:
  // `source` gives the packed bytes piece by piece, and nothing at their end.
  explicit Gunzip(std::function<std::string_view()> source);
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip();

  // The next bytes, valid until the next call; empty at the end. Throws if the stream is damaged.
  std::string_view read();

 private:
  std::function<std::string_view()> source_;
  z_stream stream_ = {};
  bool inside_member_ = false;  // a gzip file may be several, end to end
  std::vector<char> unpacked_;
};

}  // namespace gatework
