#include "support/files.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "gatework/kernels/error.hpp"

namespace gatework::test {

ScratchFolder::ScratchFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "gatework-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw Error("cannot make " + pattern);
  root_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::string ScratchFolder::path(std::string_view name) const { return root_ / name; }

std::string ScratchFolder::write(std::string_view name, std::string_view contents) {
  const std::filesystem::path file = root_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << contents;
  return file;
}

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("cannot open " + path);
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

std::string source_file(std::string_view name) {
  const char* moved = std::getenv("GATEWORK_SOURCE_DIR");
  return std::filesystem::path(moved != nullptr ? moved : GATEWORK_SOURCE_DIR) / name;
}

std::string built_file(std::string_view name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

bool has_real_data() { return std::getenv("GATEWORK_DATA") != nullptr; }

std::string real_data(std::string_view name) {
  const char* folder = std::getenv("GATEWORK_DATA");
  if (folder == nullptr) throw Error("GATEWORK_DATA is not set");
  return std::filesystem::path(folder) / name;
}

}  // namespace gatework::test
