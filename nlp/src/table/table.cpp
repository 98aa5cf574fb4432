#include "gatework/nlp/table.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include <fmt/core.h>

#include "gatework/kernels/error.hpp"
#include "table/formats.hpp"

namespace gatework {
namespace {

class MemoryReader final : public TableReader {
 public:
  MemoryReader(const MemoryTable& table, std::string name)
      : left_(table.fields), name_(std::move(name)), fields_(table.columns.size()) {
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

  [[nodiscard]] const std::string& name() const override { return name_; }

 private:
  std::span<const std::string_view> left_;
  std::string name_;
  std::vector<std::string> fields_;
  TableRow row_;
};

}  // namespace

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
  if (path != "-" && std::filesystem::is_directory(path, reported_on_opening)) {
    return open_folder(path, options.encoding);
  }
  auto text = std::make_unique<TextStream>(path, options.encoding);
  text->when_waiting(options.on_wait);
  if (options.lines) return open_lines(std::move(text));
  const bool is_named_json = path.ends_with(".jsonl") || path.ends_with(".json");
  if (is_named_json || (options.delimiter.empty() && looks_like_json(*text))) {
    return open_json(std::move(text), expected);
  }
  return open_delimited(std::move(text), options, expected.names);
}

}  // namespace gatework
