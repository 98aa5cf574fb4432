#include "gatework/io/byte_stream.hpp"

#include <cerrno>
#include <cstring>
#include <utility>

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include "gatework/io/printable.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

int leave_open(std::FILE* /*file*/) { return 0; }

// For a POSIX shell.
std::string in_quotes(std::string_view name) {
  std::string word = "'";
  for (const char letter : name) word += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return word + "'";
}

}  // namespace

ByteStream::ByteStream(const std::string& path, std::function<void()> on_wait)
    : name_(path == "-" ? "standard input" : printable(path)),
      file_(stdin, leave_open),
      buffer_(1 << 16),
      source_([this] { return read_file(); }) {
  if (path != "-") file_ = {std::fopen(path.c_str(), "rb"), std::fclose};
  if (!file_) fail(fmt::format("cannot open it: {}", std::strerror(errno)));
  on_wait_ = std::move(on_wait);
  identify();
}

ByteStream::ByteStream(ByteSource source, std::string name)
    : name_(std::move(name)), source_(std::move(source)) {
  identify();
}

void ByteStream::identify() {
  // No signature holds a line end, so a pipe's short first line is not held back.
  constexpr std::size_t longest_signature = 32;
  while (!ended_ && head_.size() < longest_signature &&
         head_.find_first_of("\r\n") == std::string::npos) {
    const std::string_view bytes = source_();
    ended_ = bytes.empty();
    head_ += bytes;
  }
  if (head_.starts_with("\xD0\xCF\x11\xE0")) fail(other_office_document);
  if (head_.starts_with("Rar!\x1A\x07")) fail("this is a RAR archive; unpack it");
  if (head_.starts_with("PAR1\x15")) {
    fail(fmt::format(
        "this is a Parquet file; convert it with: python3 -c \"import pandas, sys; "
        "pandas.read_parquet(sys.argv[1]).to_json(sys.argv[1] + '.jsonl', orient='records', "
        "lines=True)\" {}",
        in_quotes(name_)));
  }
  if (head_.starts_with("version https://git-lfs")) {
    fail("this is a Git LFS pointer, not the data; fetch the data with `git lfs pull`");
  }
  if (!Archive::recognises(head_)) return;
  archive_ = std::make_unique<Archive>(
      name_, head_, [this] { return read_packed(); }, file_ ? fileno(file_.get()) : -1);
}

std::string_view ByteStream::read() {
  if (!archive_) return read_packed();
  if (archive_->is_office_document()) fail("this is an office document; save it as plain text");
  const std::string_view bytes = archive_->read();
  if (bytes.empty() && archive_->next_member()) {
    fail("the archive holds more than one file; unpack it and name the files to read");
  }
  return bytes;
}

void ByteStream::fail(std::string_view problem) const {
  throw Error(fmt::format("{}: {}", name_, problem));
}

// Unlike fread, returns what a pipe holds without waiting to fill the buffer.
std::string_view ByteStream::read_file() {
  pollfd readable = {fileno(file_.get()), POLLIN};
  if (on_wait_ && poll(&readable, 1, 2) == 0) on_wait_();
  for (;;) {
    const ssize_t size = ::read(fileno(file_.get()), buffer_.data(), buffer_.size());
    if (size >= 0) return {buffer_.data(), static_cast<std::size_t>(size)};
    if (errno != EINTR) fail(fmt::format("cannot read it: {}", std::strerror(errno)));
  }
}

std::string_view ByteStream::read_packed() {
  if (!std::exchange(head_is_given_, true)) return head_;
  // A member of an archive must not be read again once it has ended, but a file may be sought in.
  if (ended_ && !file_) return {};
  const std::string_view bytes = source_();
  ended_ = bytes.empty();
  return bytes;
}

}  // namespace gatework
