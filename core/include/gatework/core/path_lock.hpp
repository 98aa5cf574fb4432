// Keeps two long runs from working towards one file, where the later would replace the earlier's.
#pragma once

#include <string>

namespace gatework {

// It locks a hidden file beside the target, and removes that at its end. One that a killed process
// has left behind is no longer locked, and the next run takes it over.
class PathLock {
 public:
  // Throws if another holds the lock, in this process or any other.
  explicit PathLock(const std::string& path);
  PathLock(const PathLock&) = delete;
  PathLock& operator=(const PathLock&) = delete;
  ~PathLock();

  // For a signal's handler to remove.
  [[nodiscard]] const std::string& lock_path() const { return lock_path_; }

 private:
  std::string lock_path_;
  int descriptor_ = -1;
};

}  // namespace gatework
