#include "gatework/io/archive.hpp"

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <filesystem>
#include <initializer_list>

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include "gatework/io/printable.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

using namespace std::string_view_literals;
using Spellings = std::initializer_list<std::string_view>;

constexpr auto gzip_signature = "\x1F\x8B"sv;
constexpr auto seven_zip_signature = "7z\xBC\xAF\x27\x1C"sv;

bool starts_with_any(std::string_view text, Spellings prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

// libarchive gives names in the thread's locale, and none at all if that cannot spell them.
int read_header(archive* reader, archive_entry** entry) {
  static const auto utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const auto before = uselocale(utf8);
  const int status = archive_read_next_header(reader, entry);
  uselocale(before);
  return status;
}

}  // namespace

// Unpacks gzip with zlib, which verifies its checksum. libarchive would let a changed byte pass.
class Archive::Gunzip {
 public:
  Gunzip() {
    constexpr int gzip_format = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_format) != Z_OK) throw std::bad_alloc();
  }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() { inflateEnd(&stream_); }

  // The next bytes, as a ByteSource gives them. Throws if the stream is damaged.
  std::string_view read(const ByteSource& source) {
    stream_.next_out = reinterpret_cast<Bytef*>(unpacked_.data());
    stream_.avail_out = unpacked_.size();
    while (stream_.avail_out == unpacked_.size()) {
      if (stream_.avail_in == 0) {
        const std::string_view packed = source();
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

 private:
  z_stream stream_ = {};
  bool inside_member_ = false;  // a gzip file may be several, end to end
  std::vector<char> unpacked_ = std::vector<char>(1 << 16);
};

bool is_litter(std::string_view path) {
  const std::filesystem::path whole = path;
  const Spellings names = {"__MACOSX", "_temporary", "Thumbs.db", "desktop.ini", "Icon\r"};
  const auto is_hidden = [&](const std::string& part) {
    return (part.starts_with('.') && part != "." && part != "..") || part.starts_with("~$") ||
           std::ranges::contains(names, part);
  };
  const auto markers = {"_SUCCESS"sv, "_started_"sv, "_committed_"sv, "_metadata"sv};
  return std::ranges::any_of(whole, is_hidden) ||
         (!whole.has_extension() && starts_with_any(whole.filename().native(), markers));
}

// libarchive reads ahead, which would stall a pipe, so it gets only what is surely packed.
bool Archive::recognises(std::string_view head) {
  const auto has_at = [head](std::size_t offset, Spellings signatures) {
    return starts_with_any(head.substr(std::min(offset, head.size())), signatures);
  };
  const bool is_bzip2 = head.starts_with("BZh") && has_at(4, {"1AY&SY", "\x17rE8P"});
  const bool is_tar = has_at(257, {"ustar\0"sv, "ustar  \0"sv});
  return is_bzip2 || is_tar ||
         has_at(0, {gzip_signature, seven_zip_signature, "PK\x03\x04",
                    "\x28\xB5\x2F\xFD" /* zstd */, "\xFD\x37zXZ", "]\0\0"sv /* lzma */, "LZIP\x01",
                    "\x04\x22\x4D\x18" /* lz4 */, "\x1F\x9D" /* compress */});
}

Archive::Archive(std::string name, std::string_view head, ByteSource source, int descriptor)
    : name_(std::move(name)),
      source_(std::move(source)),
      descriptor_(descriptor),
      reader_(archive_read_new(), archive_read_free),
      unpacked_(1 << 16) {
  if (head.starts_with(gzip_signature)) gunzip_ = std::make_unique<Gunzip>();
  if (head.starts_with(seven_zip_signature)) {
    if (lseek(descriptor_, 0, SEEK_CUR) < 0) fail("7-Zip is read only from a file; unpack it");
    archive_read_support_format_7zip(reader_.get());
    archive_read_set_seek_callback(
        reader_.get(), [](archive* /*reader*/, void* self, la_int64_t offset, int whence) {
          const la_int64_t place = lseek(static_cast<Archive*>(self)->descriptor_, offset, whence);
          return place < 0 ? ARCHIVE_FATAL : place;
        });
  }
  open();
  if (!next_member()) fail("the archive holds no file");
  is_office_document_ =
      member_ == "mimetype" ||
      starts_with_any(member_, {"[Content_Types].xml", "docProps/", "xl/", "word/"});
}

Archive::~Archive() = default;

void Archive::open() {
  // Not filter_all, which would run other programs.
  for (const auto support :
       {archive_read_support_filter_bzip2, archive_read_support_filter_compress,
        archive_read_support_filter_lz4, archive_read_support_filter_lzip,
        archive_read_support_filter_lzma, archive_read_support_filter_xz,
        archive_read_support_filter_zstd, archive_read_support_format_zip_streamable,
        archive_read_support_format_tar}) {
    support(reader_.get());
  }
  archive_read_set_options(reader_.get(), "tar:read_concatenated_archives");  // on to the checksum
  archive_read_support_format_raw(reader_.get());
  const auto supply = [](archive* reader, void* self, const void** data) -> la_ssize_t {
    try {
      auto& own = *static_cast<Archive*>(self);
      const std::string_view bytes = own.gunzip_ ? own.gunzip_->read(own.source_) : own.source_();
      *data = bytes.data();
      return std::ssize(bytes);
    } catch (const Error& error) {  // must not unwind through C
      archive_set_error(reader, EIO, "%s", error.what());
      return ARCHIVE_FATAL;
    }
  };
  if (archive_read_open(reader_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK) {
    fail_to_unpack();
  }
}

std::string_view Archive::read() {
  const la_ssize_t size = archive_read_data(reader_.get(), unpacked_.data(), unpacked_.size());
  if (size < 0) fail_to_unpack();
  return {unpacked_.data(), static_cast<std::size_t>(size)};
}

bool Archive::next_member() {
  for (archive_entry* entry = nullptr;;) {
    const int status = read_header(reader_.get(), &entry);
    if (status == ARCHIVE_EOF) return false;
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail_to_unpack();
    if (archive_format(reader_.get()) == ARCHIVE_FORMAT_RAW) return true;
    const char* path = archive_entry_pathname(entry);
    member_ = path != nullptr && *path != 0 ? path : "unnamed";
    if (archive_entry_filetype(entry) == AE_IFDIR || is_litter(member_)) continue;
    if (archive_entry_filetype(entry) == AE_IFREG && archive_entry_hardlink(entry) == nullptr) {
      return true;
    }
    fail(fmt::format("{} is a link and not a file; unpack the archive", excerpt(member_)));
  }
}

void Archive::fail(std::string_view problem) const {
  throw Error(fmt::format("{}: {}", name_, problem));
}

void Archive::fail_to_unpack() const {
  const char* reason = archive_error_string(reader_.get());
  fail(fmt::format("cannot unpack it ({}); it may be damaged or cut short",
                   printable(reason != nullptr ? reason : "no reason given")));
}

}  // namespace gatework
