#include "gatework/nlp/examples.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "examples/source.hpp"
#include "gatework/io/label_set.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/wording.hpp"

namespace gatework {

constexpr std::size_t most_listed = 8;

// The broken rows of one source.
class BrokenRows {
 public:
  void add(const std::string& file, const TableRow& row) {
    if (count_++ == 0) {
      first_ = fmt::format("{}:{}: {}", file, row.line, row.fault);
      first_file_ = file;
    } else if (later_lines_.size() < most_listed) {
      later_lines_.push_back(file == first_file_ ? std::to_string(row.line)
                                                 : fmt::format("{} of {}", row.line, file));
    }
  }

  [[nodiscard]] bool any() const { return count_ > 0; }

  [[nodiscard]] std::string describe() const {
    if (later_lines_.empty()) return first_;
    return fmt::format("{}; {} rows are broken, the next at line {}", first_, count_,
                       fmt::join(later_lines_, ", "));
  }

 private:
  std::int64_t count_ = 0;
  std::string first_;
  std::string first_file_;
  std::vector<std::string> later_lines_;
};

struct ExampleReader::State {
  std::vector<std::string> arguments;
  ReadOptions options;
  ReadPurpose purpose;
  LabelSet labels;

  std::unique_ptr<Source> source;
  BrokenRows broken;
  Example example;
  ReadReport report;

  bool open_next_source() {
    if (report.columns.size() == arguments.size()) return false;
    source = std::make_unique<Source>(arguments[report.columns.size()], options, purpose);
    report.columns.push_back(source->chosen());
    if (options.model.separate_columns && options.model.text.empty()) {
      options.model.text = source->chosen().text;
    }
    broken = {};
    return true;
  }

  void close_source() {
    if (broken.any()) report.warnings.push_back(broken.describe() + " (skipped)");
    report.warnings.append_range(source->warnings());
    report.columns.back() = source->chosen();
    labels.check_model_map(source->chosen().file, LabelSet::Scope::last_source);
    source.reset();
  }

  // For after the last source.
  void report_model_map(const std::string& names) {
    labels.check_model_map(names, LabelSet::Scope::all_sources);
    report.model_map = labels.applied_model_map();
    if (report.model_map.empty()) return;
    report.warnings.push_back("the labels were renamed by the model's label map: " +
                              printable(format_label_map(report.model_map)));
  }

  // Reads on to list the other broken rows too, except for predict, whose pipe may never end.
  [[noreturn]] void refuse_broken_rows() {
    bool has_sound_rows = purpose == ReadPurpose::predict || report.rows.read > 1;
    try {
      while (const TableRow* row = purpose == ReadPurpose::predict ? nullptr : source->next()) {
        has_sound_rows = has_sound_rows || row->fault.empty();
        if (!row->fault.empty()) broken.add(source->table().name(), *row);
      }
    } catch (const Error& error) {
      throw Error(fmt::format("{}\n{}", broken.describe(), error.what()));
    }
    if (!has_sound_rows) throw Error(broken.describe());
    throw Error(broken.describe() +
                advice("; to leave broken rows out, pass {}", {setting::skip_bad_rows.name()}));
  }

  // Fills `example`, or counts the row as skipped. Returns whether the caller is to have it.
  bool accept(const TableRow& row) {
    const std::string& file = source->table().name();
    ++report.rows.read;
    if (!row.fault.empty()) {
      broken.add(file, row);
      if (!options.skip_bad_rows) refuse_broken_rows();
      ++report.rows.broken;
    }
    example = {.texts = source->texts(), .file = file, .line = row.line, .fault = row.fault};
    if (purpose == ReadPurpose::predict) return true;
    if (!row.fault.empty()) return false;

    const auto is_blank = [](std::string_view text) { return text.empty(); };
    if (purpose != ReadPurpose::eval && std::ranges::all_of(example.texts, is_blank)) {
      ++report.rows.blank_text;
      return false;
    }
    const std::string_view label = source->label(row);
    example.label = is_blank(label) ? LabelSet::blank : labels.count(label, file, row.line);
    if (example.label < 0) {
      ++(example.label == LabelSet::blank ? report.rows.blank_label : report.rows.dropped_label);
      return false;
    }
    example.group = source->group(row);
    example.fields = source->fields(row);
    return true;
  }
};

ExampleReader::ExampleReader(const std::vector<std::string>& sources, const ReadOptions& options,
                             ReadPurpose purpose)
    : state_(std::make_unique<State>(State{sources, options, purpose, LabelSet(options)})) {}

ExampleReader::~ExampleReader() = default;

const Example* ExampleReader::next() {
  while (state_->source || state_->open_next_source()) {
    const TableRow* row = state_->source->next();
    if (row == nullptr) {
      state_->close_source();
      if (report().columns.size() == state_->arguments.size())
        state_->report_model_map(file_names());
    } else if (state_->accept(*row)) {
      return &state_->example;
    }
  }
  return nullptr;
}

std::vector<std::int32_t> ExampleReader::reject_rare_labels() {
  return state_->labels.reject_rare(file_names(), purpose(), state_->report);
}

void ExampleReader::require_usable_rows() const {
  const RowCounts& rows = report().rows;
  if (rows.read == 0) throw Error(file_names() + ": there are no rows of data");
  if (rows.used() > 0) return;
  if (rows.dropped_label > 0) {
    throw Error(fmt::format("{}: {} leaves no rows", file_names(), setting::drop_labels.name()));
  }
  throw Error(fmt::format(
      "{}: there are no usable rows: {} have a blank text, {} have a blank label and {} are "
      "broken{}",
      file_names(), rows.blank_text, rows.blank_label, rows.broken,
      advice("; check {} and {}", {setting::text.name(), setting::label.name()})));
}

std::string ExampleReader::file_names() const {
  const auto names = report().columns | std::views::transform(&ChosenColumns::file);
  return fmt::to_string(fmt::join(names, ", "));
}

ReadPurpose ExampleReader::purpose() const { return state_->purpose; }
bool ExampleReader::separates_columns() const { return state_->options.model.separate_columns; }
bool ExampleReader::has_text_labels() const { return state_->options.text_labels; }
const ReadReport& ExampleReader::report() const { return state_->report; }
const std::vector<std::string>& ExampleReader::classes() const { return state_->labels.classes(); }

}  // namespace gatework
