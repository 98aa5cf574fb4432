#include "gatework/core/path_lock.hpp"

#include <cerrno>
#include <cstring>
#include <filesystem>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gatework/core/digest.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

// The same for every way to name the target, and short however long its name is.
std::string lock_path_of(const std::string& path) {
  const auto target = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  Digest name;
  name.add<char>(target.filename().native());
  return target.parent_path() / fmt::format(".gatework-{:.8}.lock", name.hex());
}

bool is_still_at(const std::string& path, int descriptor) {
  struct stat named = {};
  struct stat held = {};
  return stat(path.c_str(), &named) == 0 && fstat(descriptor, &held) == 0 &&
         named.st_ino == held.st_ino;
}

}  // namespace

PathLock::PathLock(const std::string& path) : lock_path_(lock_path_of(path)) {
  // A run that is just ending may remove the file between this one's opening and locking it.
  do {
    if (descriptor_ >= 0) close(descriptor_);
    descriptor_ = open(lock_path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0 && errno == EACCES) {  // another user has made it
      descriptor_ = open(lock_path_.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0666);
    }
    if (descriptor_ < 0) {
      throw Error(fmt::format("cannot write {}: {}", lock_path_, std::strerror(errno)));
    }
    if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) continue;
    if (errno != EWOULDBLOCK) return;  // a file system without locks should not stop the work
    close(descriptor_);
    throw Error(fmt::format(
        "another run is training the model {}; wait for it to end, or choose another name", path));
  } while (!is_still_at(lock_path_, descriptor_));
}

PathLock::~PathLock() {
  unlink(lock_path_.c_str());
  close(descriptor_);
}

}  // namespace gatework
