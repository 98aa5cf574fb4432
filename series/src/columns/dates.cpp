#include "columns/dates.hpp"

#include <chrono>
#include <cstring>
#include <ctime>

#include "gatework/io/number.hpp"

namespace gatework {
namespace {

// Reads the zone, if that is all that is left.
bool read_zone(const char* rest, WrittenDate& date) {
  date.zone = rest;
  if (date.zone.empty() || date.zone == " UTC" || date.zone == " GMT") return true;
  std::tm fields = {};
  const char* end = strptime(rest, "%z", &fields);
  date.offset = static_cast<int>(fields.tm_gmtoff);
  return end != nullptr && *end == 0;
}

// Reads what follows the day, and adds it to the date's seconds.
bool read_clock(const char* rest, WrittenDate& date) {
  for (const char* clock :
       {" %H:%M:%S", "T%H:%M:%S", " %H:%M", "T%H:%M", " %I:%M:%S %p", " %I:%M %p"}) {
    std::tm fields = {};
    const char* end = *rest == clock[0] ? strptime(rest, clock, &fields) : nullptr;
    if (end == nullptr) continue;
    const std::size_t decimals = *end == '.' ? std::strspn(end + 1, "0123456789") : 0;
    const std::string_view fraction(end, decimals > 0 ? decimals + 1 : 0);
    if (!read_zone(end + fraction.size(), date)) continue;
    date.clock = clock;
    date.decimals = static_cast<int>(std::min<std::size_t>(decimals, 6));
    date.seconds += fields.tm_hour * 3600 + fields.tm_min * 60 + fields.tm_sec - date.offset +
                    parse_number<double>(fraction).value_or(0);
    return true;
  }
  return false;
}

}  // namespace

std::span<const char* const> date_patterns() {
  static constexpr const char* patterns[] = {
      "%Y-%m-%d", "%Y/%m/%d",  "%Y.%m.%d", "%Y%m%d",       "%Y-%m",    "%Y/%m",
      "%Y%m",     "%m/%d/%Y",  "%d/%m/%Y", "%d.%m.%Y",     "%d-%m-%Y", "%m-%d-%Y",
      "%m/%d/%y", "%d/%m/%y",  "%d.%m.%y", "%m/%Y",        "%d %b %Y", "%d-%b-%Y",
      "%d-%b-%y", "%b %d, %Y", "%b %d %Y", "%a, %d %b %Y", "%b %Y",    "%b-%Y",
      "%b-%y",    "%Y-%b-%d",  "%Y-%b",    "%YQ",          "%Y-Q",     "%Y Q"};
  return patterns;
}

std::optional<WrittenDate> read_date(const std::string& text, const char* pattern) {
  using namespace std::chrono;
  std::tm fields = {.tm_mday = 1};
  const char* rest = strptime(text.c_str(), pattern, &fields);
  if (rest == nullptr) return std::nullopt;
  if (is_quarterly(pattern)) {
    if (*rest < '1' || *rest > '4') return std::nullopt;
    fields.tm_mon = 3 * (*rest++ - '1');
  }
  const year_month_day day = year(fields.tm_year + 1900) / (fields.tm_mon + 1) / fields.tm_mday;
  // strptime takes fewer digits than a pattern has, by which 1/2/20 would be in the year 20.
  // Without separators, that would make dates of all sorts of numbers.
  const std::string_view form = pattern;
  const bool is_mere_number =
      form.starts_with("%Y%m") && (rest - text.c_str() != std::ssize(form) + 2 ||
                                   day.year() < year(1800) || day.year() > year(2200));
  if (!day.ok() || day.year() < year(1000) || is_mere_number) return std::nullopt;
  WrittenDate date = {static_cast<double>(sys_seconds(sys_days(day)).time_since_epoch().count())};
  if (*rest != 0 && !read_clock(rest, date)) return std::nullopt;
  return date;
}

}  // namespace gatework
