// Writes a file so that its path always holds either the old contents or all of the new.
#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace gatework {

// The bytes go to a temporary file beside the target, which is removed unless `commit` is called.
class ReplacementFile {
 public:
  explicit ReplacementFile(std::string path);
  ReplacementFile(const ReplacementFile&) = delete;
  ReplacementFile& operator=(const ReplacementFile&) = delete;
  ~ReplacementFile();

  void write(std::span<const std::byte> bytes);
  // Syncs the new contents to the disk, then renames them into place.
  void commit();

 private:
  void require(bool succeeded) const;

  std::string path_;
  std::string target_;  // the same, with symbolic links followed
  std::string temporary_;
  int descriptor_ = -1;
};

}  // namespace gatework
