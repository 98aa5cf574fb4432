#include "streams/gunzip.hpp"

#include <new>

#include "gatework/kernels/error.hpp"

namespace gatework {

Gunzip::Gunzip(std::function<std::string_view()> source)
    : source_(std::move(source)), unpacked_(1 << 16) {
  constexpr int gzip_format = 16;
  if (inflateInit2(&stream_, MAX_WBITS + gzip_format) != Z_OK) throw std::bad_alloc();
}

Gunzip::~Gunzip() { inflateEnd(&stream_); }

std::string_view Gunzip::read() {
  stream_.next_out = reinterpret_cast<Bytef*>(unpacked_.data());
  stream_.avail_out = unpacked_.size();
  while (stream_.avail_out == unpacked_.size()) {
    if (stream_.avail_in == 0) {
      const std::string_view packed = source_();
      if (packed.empty() && !inside_member_) break;
      if (packed.empty()) throw Error("the gzip stream ends early");
      stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
      stream_.avail_in = packed.size();
    }
    const int status = inflate(&stream_, Z_NO_FLUSH);
    inside_member_ = status != Z_STREAM_END;
    if (status == Z_STREAM_END) {
      inflateReset(&stream_);
    } else if (status != Z_OK) {
      throw Error(stream_.msg != nullptr ? stream_.msg : zError(status));
    }
  }
  return {unpacked_.data(), unpacked_.size() - stream_.avail_out};
}

}  // namespace gatework
