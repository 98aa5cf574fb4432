#include "table/byte_stream.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <initializer_list>
#include <utility>

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include "gatework/kernels/error.hpp"
#include "gatework/nlp/printable.hpp"
#include "table/gunzip.hpp"

namespace gatework {
namespace {

constexpr std::size_t chunk_size = 1 << 16;
constexpr std::string_view is_workbook =
    "this is a workbook or other office document; save it as CSV (UTF-8)";

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

int leave_open(std::FILE* /*file*/) { return 0; }

}  // namespace

ByteStream::ByteStream(const std::string& path)
    : name_(path == "-" ? "standard input" : printable(path)),
      file_(stdin, leave_open),
      archive_(nullptr, archive_read_free),
      packed_(chunk_size) {
  if (path != "-") file_ = {std::fopen(path.c_str(), "rb"), std::fclose};
  if (!file_) fail(fmt::format("cannot open it: {}", std::strerror(errno)));
  read_head();

  const std::string_view head(packed_.data(), head_size_);
  if (head.starts_with("\xD0\xCF\x11\xE0")) fail(is_workbook);
  if (head.starts_with("PAR1\x15")) fail("this is a Parquet file; convert it to CSV or JSON Lines");
  if (head.starts_with("version https://git-lfs")) {
    fail("this is a Git LFS pointer, not the data; fetch the data with `git lfs pull`");
  }
  if (head.starts_with("\x1F\x8B"))
    gunzip_ = std::make_unique<Gunzip>([this] { return read_file(); });
  // libarchive reads ahead, which would stall a pipe, so it gets only gzip, zstd and zip.
  if (gunzip_ || starts_with_any(head, {"\x28\xB5\x2F\xFD", "PK\x03\x04"})) open_archive();
}

ByteStream::~ByteStream() = default;

std::string_view ByteStream::read() {
  if (!archive_) return read_file();
  const la_ssize_t size = archive_read_data(archive_.get(), unpacked_.data(), unpacked_.size());
  if (size < 0) fail_to_unpack();
  if (size == 0 && enter_next_member()) {
    fail("the archive holds more than one file; unpack it and name the files to read");
  }
  return {unpacked_.data(), static_cast<std::size_t>(size)};
}

void ByteStream::fail(std::string_view problem) const {
  throw Error(fmt::format("{}: {}", name_, problem));
}

// Unlike fread, returns what a pipe holds without waiting to fill `room`.
std::size_t ByteStream::read_into(std::span<char> room) {
  pollfd readable = {fileno(file_.get()), POLLIN};
  if (on_wait && poll(&readable, 1, 2) == 0) on_wait();
  for (;;) {
    const ssize_t size = ::read(fileno(file_.get()), room.data(), room.size());
    if (size >= 0) return size;
    if (errno != EINTR) fail(fmt::format("cannot read it: {}", std::strerror(errno)));
  }
}

// Reads enough to see any signature; none of them holds a line end.
void ByteStream::read_head() {
  constexpr std::size_t longest_signature = 32;
  while (head_size_ < longest_signature &&
         std::string_view(packed_.data(), head_size_).find_first_of("\r\n") == std::string::npos) {
    const std::size_t size = read_into(std::span(packed_).subspan(head_size_));
    if (size == 0) break;
    head_size_ += size;
  }
}

std::string_view ByteStream::read_file() {
  return {packed_.data(), head_size_ > 0 ? std::exchange(head_size_, 0) : read_into(packed_)};
}

void ByteStream::open_archive() {
  archive_.reset(archive_read_new());
  unpacked_.resize(chunk_size);
  archive_read_support_filter_zstd(archive_.get());
  archive_read_support_format_zip_streamable(archive_.get());
  archive_read_support_format_tar(archive_.get());
  archive_read_set_options(archive_.get(), "tar:read_concatenated_archives");  // on to the checksum
  archive_read_support_format_raw(archive_.get());
  const auto supply = [](archive* reader, void* self, const void** data) -> la_ssize_t {
    try {
      auto& stream = *static_cast<ByteStream*>(self);
      const std::string_view bytes = stream.gunzip_ ? stream.gunzip_->read() : stream.read_file();
      *data = bytes.data();
      return std::ssize(bytes);
    } catch (const Error& error) {  // must not unwind through C
      archive_set_error(reader, EIO, "%s", error.what());
      return ARCHIVE_FATAL;
    }
  };
  if (archive_read_open(archive_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK) {
    fail_to_unpack();
  }
  if (!enter_next_member()) fail("the archive holds no file");
}

// Passes over folders and the files that macOS adds. Returns false if no member is left.
bool ByteStream::enter_next_member() {
  for (archive_entry* entry = nullptr;;) {
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) return false;
    if (status < ARCHIVE_WARN) fail_to_unpack();
    const char* path = archive_entry_pathname(entry);
    const std::string_view member = path != nullptr ? path : "";
    if (starts_with_any(member, {"[Content_Types].xml", "_rels/", "docProps/", "xl/"}) ||
        member == "mimetype") {
      fail(is_workbook);
    }
    const bool litter = member.starts_with("__MACOSX/") || member.ends_with(".DS_Store");
    if (archive_entry_filetype(entry) != AE_IFDIR && !litter) return true;
  }
}

void ByteStream::fail_to_unpack() const {
  const char* reason = archive_error_string(archive_.get());
  fail(fmt::format("cannot unpack it ({}); it may be damaged or cut short",
                   printable(reason != nullptr ? reason : "no reason given")));
}

}  // namespace gatework
