// Files for tests: scratch folders, and the real data that GATEWORK_DATA points to.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace gatework::test {

// A fresh folder that is removed with the object.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] std::string path(std::string_view name) const;
  // Returns the new file's path.
  std::string write(std::string_view name, std::string_view contents);

 private:
  std::filesystem::path root_;
};

std::string read_file(const std::string& path);

// In the checkout that the tests were built from, or the one that GATEWORK_SOURCE_DIR names.
std::string source_file(std::string_view name);
// Beside the running test program.
std::string built_file(std::string_view name);

// Tests that need real data are declared with `* doctest::skip(!has_real_data())`.
bool has_real_data();
std::string real_data(std::string_view name);

}  // namespace gatework::test
