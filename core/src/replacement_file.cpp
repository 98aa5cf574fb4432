#include "gatework/core/replacement_file.hpp"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <random>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gatework/kernels/error.hpp"

namespace gatework {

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
  temporary_ = std::filesystem::path(target_).replace_filename(
      fmt::format(".gatework-{:08x}.partial", std::random_device()()));
  descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                     exists ? old.st_mode & 0777 : 0666);
  require(descriptor_ >= 0);
}

ReplacementFile::~ReplacementFile() {
  close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void ReplacementFile::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    require(written >= 0 || errno == EINTR);
    if (written > 0) bytes = bytes.subspan(written);
  }
}

void ReplacementFile::commit() {
  require(fsync(descriptor_) == 0);
  require(rename(temporary_.c_str(), target_.c_str()) == 0);
  temporary_.clear();
  // Makes the rename itself durable, where the file system can.
  const int folder =
      open(std::filesystem::path(target_).parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  if (folder >= 0) {
    fsync(folder);
    close(folder);
  }
}

void ReplacementFile::require(bool succeeded) const {
  if (!succeeded) throw Error(fmt::format("cannot write {}: {}", path_, std::strerror(errno)));
}

}  // namespace gatework
