// Tables with no syntax of their own: a text on each line, or a text in each file.
#include <algorithm>
#include <array>
#include <filesystem>

#include <fmt/core.h>

#include "gatework/kernels/error.hpp"
#include "gatework/nlp/printable.hpp"
#include "table/formats.hpp"
#include "table/limits.hpp"

namespace gatework {
namespace {

namespace fs = std::filesystem;

// Appends the next line to `field`, and returns whether a line end closed it.
bool read_line(TextStream& text, std::string& field) {
  if (!text.copy_until('\n', '\n', field)) text.fail(text.line(), field_too_long);
  return text.take('\n');
}

class LineTable final : public TableReader {
 public:
  explicit LineTable(std::unique_ptr<TextStream> text) : text_(std::move(text)) {
    text_->stop_keeping();
    columns_ = {"text"};
  }

  const TableRow* read() override {
    text_->skip_byte_order_mark();
    if (text_->at_end()) return nullptr;
    row_ = {.fields = {&field_, 1}, .line = text_->line()};
    field_.clear();
    read_line(*text_, field_);
    return &row_;
  }

  [[nodiscard]] const std::string& name() const override { return text_->name(); }

 private:
  std::unique_ptr<TextStream> text_;
  std::string field_;
  TableRow row_;
};

// The files under `root` that are not hidden, relative to it and in order.
std::vector<fs::path> list_files(const fs::path& root) try {
  std::vector<fs::path> files;
  const auto options = fs::directory_options::follow_directory_symlink;
  for (fs::recursive_directory_iterator entry(root, options), end; entry != end; ++entry) {
    if (entry->path().filename().native().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory()) {
      files.push_back(entry->path().lexically_relative(root));
    }
  }
  std::ranges::sort(files);
  return files;
} catch (const fs::filesystem_error& error) {
  throw Error(fmt::format("{}: cannot list its files: {}", printable(root.native()),
                          error.code().message()));
}

class FolderTable final : public TableReader {
 public:
  FolderTable(const std::string& path, std::string encoding)
      : root_(path),
        encoding_(std::move(encoding)),
        files_(list_files(root_)),
        name_(printable(path)) {
    columns_ = {"text", "label"};
  }

  const TableRow* read() override {
    if (next_file_ == files_.size()) return nullptr;
    const fs::path& file = files_[next_file_++];
    TextStream text(root_ / file, encoding_);
    text.stop_keeping();
    name_ = text.name();
    auto& [body, label] = fields_;
    body.clear();
    while (read_line(text, body)) body += '\n';
    label = file.has_parent_path() ? file.begin()->native() : "";
    row_ = {.fields = fields_, .line = 1};
    return &row_;
  }

  [[nodiscard]] const std::string& name() const override { return name_; }

 private:
  fs::path root_;
  std::string encoding_;
  std::vector<fs::path> files_;
  std::size_t next_file_ = 0;
  std::string name_;
  std::array<std::string, 2> fields_;
  TableRow row_;
};

}  // namespace

std::unique_ptr<TableReader> open_lines(std::unique_ptr<TextStream> text) {
  return std::make_unique<LineTable>(std::move(text));
}

std::unique_ptr<TableReader> open_folder(const std::string& path, const std::string& encoding) {
  return std::make_unique<FolderTable>(path, encoding);
}

}  // namespace gatework
