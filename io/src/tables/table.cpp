#include "gatework/io/table.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include <fmt/core.h>

#include "formats.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

class MemoryReader final : public TableReader {
 public:
  MemoryReader(const MemoryTable& table, std::string name)
      : left_(table.fields), fields_(table.columns.size()) {
    name_ = std::move(name);
    columns_ = table.columns;
    if (!left_.empty() && (columns_.empty() || left_.size() % columns_.size() != 0)) {
      throw Error(fmt::format("{}: {} fields do not fill rows of {} columns", name_, left_.size(),
                              columns_.size()));
    }
  }

  const TableRow* read() override {
    if (left_.empty()) return nullptr;
    std::ranges::copy(left_.first(fields_.size()), fields_.begin());
    left_ = left_.subspan(fields_.size());
    row_ = {fields_, row_.line + 1};
    return &row_;
  }

 private:
  std::span<const std::string_view> left_;
  std::vector<std::string> fields_;
};

bool is_among(std::string_view name, std::span<const std::string> names) {
  return std::ranges::contains(names, unicode::fold(name), unicode::fold);
}

}  // namespace

bool ExpectedColumns::is_text(std::string_view name) const { return is_among(name, names); }
bool ExpectedColumns::is_label(std::string_view name) const { return is_among(name, labels); }
bool ExpectedColumns::is_body(std::string_view name) const {
  return is_text(name) && !is_among(name, titles);
}

const TableRow* TableReader::next() {
  while (held_ == nullptr) {
    const TableRow* row = read();
    if (row == nullptr) return nullptr;
    if (!row->is_blank) {
      held_ = row;
    } else if (!blank_lines_.empty() && blank_lines_.back().end == row->line) {
      ++blank_lines_.back().end;
    } else {
      blank_lines_.push_back({row->line, row->line + 1});
    }
  }
  if (blank_lines_.empty()) return std::exchange(held_, nullptr);
  Lines& lines = blank_lines_.front();
  blank_fields_.resize(columns_.size());
  blank_row_ = {.fields = blank_fields_, .line = lines.begin++, .is_blank = true};
  if (lines.begin == lines.end) blank_lines_.pop_front();
  return &blank_row_;
}

std::unique_ptr<TableReader> open_table(const std::string& path, const TableOptions& options,
                                        const ExpectedColumns& expected) {
  if (options.memory != nullptr) return std::make_unique<MemoryReader>(*options.memory, path);
  std::error_code reported_on_opening;
  const auto status = std::filesystem::status(path == "-" ? "" : path, reported_on_opening);
  if (std::filesystem::is_directory(status)) return open_folder(path, options, expected);
  auto bytes = std::make_unique<ByteStream>(path, options.on_wait);
  // Listing an archive's members takes a reading of its own, which a pipe cannot give.
  const Archive* archive = bytes->archive();
  if (archive != nullptr && !archive->member().empty() && !archive->is_office_document() &&
      std::filesystem::is_regular_file(status)) {
    if (Table folder = open_packed_folder(path, options, expected)) return folder;
  }
  return open_file(std::move(bytes), path, Place::alone, options, expected);
}

}  // namespace gatework
