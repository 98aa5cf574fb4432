// Writes a file so that its path always holds either the old contents or all of the new.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>

namespace gatework {

// The bytes go to a temporary file beside the target, which is removed unless `commit` is called.
// Where the file system allows, that has no name until then, so not even SIGKILL leaves it behind.
class ReplacementFile {
 public:
  explicit ReplacementFile(std::string path);
  ReplacementFile(const ReplacementFile&) = delete;
  ReplacementFile& operator=(const ReplacementFile&) = delete;
  ~ReplacementFile();

  // Takes disk space now, and holds it while this lives.
  void reserve(std::size_t bytes);
  void write(std::span<const std::byte> bytes);
  // Renames the new contents into place. With `sync` they are on the disk first, so that a power
  // cut is as harmless as the end of the process.
  void commit(bool sync = true);

 private:
  void require(bool succeeded) const;

  std::string path_;
  std::filesystem::path target_;  // the same, with symbolic links followed
  std::string temporary_;
  bool is_named_ = false;
  int descriptor_ = -1;
};

// Throws unless the path can be written, and is free or holds a file with `sign` in its first
// `within` bytes. `kind` is for the message, as in "a page".
void check_replaceable(const std::string& path, std::string_view sign, std::string_view kind,
                       std::size_t within = 256);
void replace_file(const std::string& path, std::string_view contents);

}  // namespace gatework
