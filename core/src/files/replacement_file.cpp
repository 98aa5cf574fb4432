#include "gatework/core/replacement_file.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gatework/kernels/error.hpp"

namespace gatework {

constexpr const char* own_descriptors = "/proc/self/fd";

ReplacementFile::ReplacementFile(std::string path) : path_(std::move(path)) {
  std::error_code error;
  target_ = std::filesystem::weakly_canonical(std::filesystem::absolute(path_, error), error);
  struct stat old = {};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (exists ? !S_ISREG(old.st_mode) : !std::filesystem::path(path_).has_filename()) {
    throw Error(fmt::format("cannot write '{}': give the name of an ordinary file", path_));
  }
  errno = error.value();
  require(!error && (!exists || access(path_.c_str(), W_OK) == 0));
  temporary_ =
      target_.parent_path() / fmt::format(".gatework-{:08x}.partial", std::random_device()());
  const mode_t mode = exists ? old.st_mode & 0777 : 0666;
  if (access(own_descriptors, X_OK) == 0) {
    descriptor_ = open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  }
  if (descriptor_ >= 0) return;
  descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  require(descriptor_ >= 0);
  is_named_ = true;
}

ReplacementFile::~ReplacementFile() {
  close(descriptor_);
  if (is_named_) unlink(temporary_.c_str());
}

void ReplacementFile::reserve(std::size_t bytes) {
  errno = posix_fallocate(descriptor_, 0, static_cast<off_t>(bytes));
  require(errno == 0);
}

void ReplacementFile::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    require(written >= 0 || errno == EINTR);
    if (written > 0) bytes = bytes.subspan(written);
  }
}

void ReplacementFile::commit(bool sync) {
  require(!sync || fsync(descriptor_) == 0);
  const std::string nameless = fmt::format("{}/{}", own_descriptors, descriptor_);
  require(is_named_ ||
          linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) == 0);
  is_named_ = true;
  require(rename(temporary_.c_str(), target_.c_str()) == 0);
  is_named_ = false;
  if (!sync) return;
  // Makes the rename itself durable, where the file system can.
  const int folder = open(target_.parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  if (folder >= 0) {
    fsync(folder);
    close(folder);
  }
}

void ReplacementFile::require(bool succeeded) const {
  if (!succeeded) throw Error(fmt::format("cannot write {}: {}", path_, std::strerror(errno)));
}

void check_replaceable(const std::string& path, std::string_view sign, std::string_view kind,
                       std::size_t within) {
  const ReplacementFile trial(path);
  std::error_code missing;
  const std::size_t size = std::filesystem::file_size(path, missing);
  if (missing || size == 0) return;
  std::string start(std::min(size, within), 0);
  std::ifstream(path).read(start.data(), std::ssize(start));
  if (!start.contains(sign)) {
    throw Error(fmt::format(
        "{} exists and is not {} of gatework's; choose another name, or remove it first", path,
        kind));
  }
}

void replace_file(const std::string& path, std::string_view contents) {
  ReplacementFile file(path);
  file.write(std::as_bytes(std::span(contents)));
  file.commit();
}

}  // namespace gatework
