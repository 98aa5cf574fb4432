// The layouts are those of pandas' to_json() and to_dict(), and an array of rows in a wrapper. Some
// have one shape, so they are told apart by where the expected names of columns are.
#include "json/json_document.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "gatework/io/json_text.hpp"
#include "gatework/io/limits.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

// A member of an object, or an element of an array.
struct Part {
  std::string_view key;  // as it is written; empty in an array
  std::string_view value;

  [[nodiscard]] std::string name() const { return decode_json_string(key).value_or(""); }
  [[nodiscard]] bool is_object() const { return value.starts_with('{'); }
  [[nodiscard]] bool is_array() const { return value.starts_with('['); }
  [[nodiscard]] bool is_array_of_objects() const {
    return is_array() && unicode::trim(value.substr(1)).starts_with('{');
  }
  [[nodiscard]] bool has_number_for_key() const {
    return !key.empty() && key.find_first_not_of("\"0123456789") == std::string_view::npos;
  }
};

using Parts = std::vector<Part>;

// Of a valid object or array, and no more than `most` of them.
Parts parts_of(std::string_view container, std::size_t most = SIZE_MAX) {
  Parts parts;
  Nesting nesting;
  std::string_view key;
  for (std::size_t start = 1, at = 1; at < container.size() && parts.size() < most; ++at) {
    const char next = container[at];
    if (!nesting.is_outside() || (next != ':' && next != ',' && at + 1 < container.size())) {
      nesting.pass(next);
      continue;
    }
    const std::string_view piece = unicode::trim(container.substr(start, at - start));
    start = at + 1;
    if (next == ':') key = piece;
    if (next != ':' && !piece.empty()) parts.push_back({key, piece});
    if (parts.size() > max_document_rows) throw Error(std::string(document_too_large));
  }
  return parts;
}

bool are_numbered(const Parts& parts) {
  return !parts.empty() && std::ranges::all_of(parts, &Part::has_number_for_key);
}

// The cell for each key of the index, or null.
Parts align(const Parts& cells, Parts index) {
  std::map<std::string_view, std::string_view> values;
  for (const Part& cell : cells) values[cell.key] = cell.value;
  for (Part& row : index) row.value = values.try_emplace(row.key, "null").first->second;
  return index;
}

class TableFinder {
 public:
  TableFinder(std::string_view object, std::int64_t line, const ExpectedColumns& expected)
      : object_(object), line_(line), expected_(expected), members_(parts_of(object)) {}

  [[nodiscard]] std::optional<JsonDocument> find() const {
    if (members_.empty()) return std::nullopt;
    const bool all_objects = std::ranges::all_of(members_, &Part::is_object);
    const bool all_arrays = std::ranges::all_of(members_, &Part::is_array);
    const Parts inner = all_objects ? parts_of(members_.front().value) : Parts();
    const bool has_body = std::ranges::any_of(members_, [this](const Part& member) {
      return !member.is_array_of_objects() && expected_.is_body(member.name());
    });

    if (names_text(inner)) return from_rows(members_);
    if (has_body) return all_objects || all_arrays ? std::optional(from_columns()) : std::nullopt;
    if (auto split = from_split()) return split;
    if (all_objects && names_text(members_)) return from_columns();
    if (auto wrapped = from_wrapped_array(true)) return wrapped;
    if (names_text(members_)) return all_arrays ? std::optional(from_columns()) : std::nullopt;
    // No name is known, so the shape must do. The table's columns will be listed for the user.
    if (are_numbered(inner)) return from_columns();
    if (all_objects && are_numbered(members_)) return from_rows(members_);
    if (auto wrapped = from_wrapped_array(false)) return wrapped;
    return all_objects || all_arrays ? std::optional(from_columns()) : std::nullopt;
  }

 private:
  [[nodiscard]] bool names_text(const Parts& parts) const {
    return std::ranges::any_of(parts,
                               [this](const Part& part) { return expected_.is_text(part.name()); });
  }

  [[nodiscard]] JsonDocument from_rows(const Parts& rows) const {
    JsonDocument document;
    std::int64_t line = line_;
    const char* counted = object_.data();
    for (const Part& row : rows) {
      line += std::count(counted, row.value.data(), '\n');
      counted = row.value.data();
      document.rows.push_back({line, std::string(row.value)});
    }
    if (rows.empty() || document.rows.front().line < line) return document;
    for (std::size_t row = 0; row < rows.size(); ++row) document.rows[row].line = row + 1;
    return document;
  }

  // {"text": {"0": ..., "1": ...}, "label": {"0": ..., "1": ...}}, or the same with arrays.
  [[nodiscard]] JsonDocument from_columns() const {
    if (members_.size() > max_columns) return {.problem = std::string(too_many_columns)};
    const Parts index = find_index();
    if (index.size() * members_.size() > object_.size()) return differing_columns();
    JsonDocument document;
    for (std::int64_t row = 1; row <= std::ssize(index); ++row) document.rows.push_back({row, "["});
    for (const Part& column : members_) {
      Parts cells = parts_of(column.value);
      if (!std::ranges::equal(cells, index, {}, &Part::key, &Part::key)) {
        if (!are_numbered(index) || !(cells.empty() || are_numbered(cells)))
          return differing_columns();
        cells = align(cells, index);
      }
      document.columns.push_back(column.name());
      for (std::size_t row = 0; row < cells.size(); ++row) {
        document.rows[row].source.append(cells[row].value).push_back(',');
      }
    }
    for (JsonRow& row : document.rows) row.source.back() = ']';
    return document;
  }

  // The first column's cells; or if they are numbered, a cell for each number in any column.
  [[nodiscard]] Parts find_index() const {
    Parts index = parts_of(members_.front().value);
    const auto is_as_first = [&](const Part& column) {
      return std::ranges::equal(parts_of(column.value), index, {}, &Part::key, &Part::key);
    };
    if (!are_numbered(index) || std::ranges::all_of(members_, is_as_first)) return index;
    std::set<std::pair<std::size_t, std::string_view>> numbers;  // the shorter is the less
    for (const Part& column : members_) {
      for (const Part& cell : parts_of(column.value)) numbers.emplace(cell.key.size(), cell.key);
      if (numbers.size() > max_document_rows) throw Error(std::string(document_too_large));
    }
    index.clear();
    for (const auto& [size, key] : numbers) index.push_back({key});
    return index;
  }

  [[nodiscard]] JsonDocument differing_columns() const {
    return {.problem = fmt::format("its keys, such as {}, look like columns, but their rows "
                                   "differ; write one object for each row",
                                   excerpt(members_.front().name()))};
  }

  // {"columns": ["text", "label"], "data": [[..., ...], [..., ...]]}
  [[nodiscard]] std::optional<JsonDocument> from_split() const {
    const auto columns = std::ranges::find(members_, R"("columns")", &Part::key);
    const auto data = std::ranges::find(members_, R"("data")", &Part::key);
    if (columns == members_.end() || data == members_.end()) return std::nullopt;
    if (!columns->is_array() || !data->is_array() || data->is_array_of_objects())
      return std::nullopt;
    JsonDocument document = from_rows(parts_of(data->value));
    for (const Part& column : parts_of(columns->value, max_columns + 1)) {
      document.columns.push_back(
          decode_json_string(column.value).value_or(std::string(column.value)));
    }
    return document;
  }

  // {"data": [{...}, {...}], "count": 2}, or the same a level or two further in.
  [[nodiscard]] std::optional<JsonDocument> from_wrapped_array(bool must_name_text) const {
    constexpr int most_levels = 3;
    const auto holds_rows = [&](const Part& part) {
      const auto is_row = [this](const Part& row) {
        return row.is_object() && names_text(parts_of(row.value));
      };
      return part.is_array_of_objects() &&
             (!must_name_text ||
              std::ranges::any_of(parts_of(part.value, most_sampled_rows), is_row));
    };
    Parts level = members_;
    for (int depth = 0; depth < most_levels; ++depth) {
      std::vector<std::string> names;
      std::string_view rows;
      Parts deeper;
      for (const Part& part : level) {
        if (holds_rows(part)) {
          names.push_back(part.name());
          rows = part.value;
        }
        if (part.is_object() && deeper.size() < max_columns) {
          deeper.append_range(parts_of(part.value, max_columns));
        }
      }
      if (names.size() == 1) return from_rows(parts_of(rows));
      if (names.size() > 1) {
        return JsonDocument{
            .problem = fmt::format(
                "this holds several tables, {}; save each as a file of its own, as `jq .{}` would",
                excerpts(names), printable(names.front()))};
      }
      level = std::move(deeper);
    }
    return std::nullopt;
  }

  std::string_view object_;
  std::int64_t line_;
  const ExpectedColumns& expected_;
  Parts members_;
};

}  // namespace

std::optional<JsonDocument> find_table(std::string_view object, std::int64_t line,
                                       const ExpectedColumns& expected) try {
  return TableFinder(object, line, expected).find();
} catch (const Error& error) {
  return JsonDocument{.problem = error.what()};
}

}  // namespace gatework
