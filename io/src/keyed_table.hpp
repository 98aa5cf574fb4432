// A table whose rows name their own fields, so that any row may add a column.
#pragma once

#include <string>
#include <unordered_map>

#include <fmt/core.h>

#include "gatework/io/limits.hpp"
#include "gatework/io/table.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {

class KeyedTable : public TableReader {
 protected:
  KeyedTable() { naming_ = Naming::keys; }

  [[nodiscard]] bool has_column(const std::string& key) const {
    return numbers_.contains(unicode::fold(key));
  }

  // Adds the column if it is new.
  std::size_t column_of(const std::string& key) {
    const auto [entry, is_new] = numbers_.try_emplace(unicode::fold(key), columns_.size());
    if (is_new && columns_.size() == max_columns) {
      throw Error(fmt::format("{}: {}", name(), too_many_columns));
    }
    if (is_new) columns_.push_back(key);
    return entry->second;
  }

 private:
  std::unordered_map<std::string, std::size_t> numbers_;
};

}  // namespace gatework
