// Reads one date, with any time of day and zone after it.
#pragma once

#include <optional>
#include <span>
#include <string>

namespace gatework {

// As strptime takes them. Each starts a date.
std::span<const char* const> date_patterns();

// The number of a quarter follows such a pattern, since strptime has no field for it.
inline bool is_quarterly(std::string_view pattern) { return pattern.ends_with('Q'); }

struct WrittenDate {
  double seconds = 0;      // since 1970, in UTC
  int offset = 0;          // of its zone, in seconds
  const char* clock = "";  // the pattern of its time of day
  int decimals = 0;        // of a second
  std::string zone;
};

std::optional<WrittenDate> read_date(const std::string& text, const char* pattern);

}  // namespace gatework
