#include "gatework/io/json_text.hpp"

#include <algorithm>
#include <charconv>
#include <tuple>

#include <nlohmann/json.hpp>

namespace gatework {
namespace {

using Json = nlohmann::json;

constexpr std::size_t unicode_escape_size = 6;  // as of \ud83d

enum class Half : std::uint8_t { neither, high, low };

Half surrogate_at(std::string_view text) {
  unsigned code = 0;
  if (text.size() < unicode_escape_size || !text.starts_with("\\u")) return Half::neither;
  std::from_chars(text.data() + 2, text.data() + unicode_escape_size, code, 16);
  if (code < 0xD800 || code > 0xDFFF) return Half::neither;
  return code < 0xDC00 ? Half::high : Half::low;
}

// Moves the escape that `source` starts with.
void move_escape(std::string_view& source, std::string& result) {
  const Half half = surrogate_at(source);
  const bool is_pair =
      half == Half::high && surrogate_at(source.substr(unicode_escape_size)) == Half::low;
  const std::string_view escape =
      source.substr(0, half == Half::neither ? 2 : (is_pair ? 2 : 1) * unicode_escape_size);
  result += half == Half::neither || is_pair ? escape : "\\ufffd";
  source.remove_prefix(escape.size());
}

}  // namespace

std::string to_standard_json(std::string_view source) {
  constexpr std::string_view words[] = {"NaN", "Infinity", "-Infinity"};
  std::string result;
  result.reserve(source.size());
  for (bool in_string = false; !source.empty();) {
    const auto starts_source = [&](std::string_view word) { return source.starts_with(word); };
    const auto* word = in_string ? std::end(words) : std::ranges::find_if(words, starts_source);
    if (word != std::end(words)) {
      result += "null";
      source.remove_prefix(word->size());
    } else if (source.front() == '\\') {
      move_escape(source, result);
    } else {
      if (source.front() == '"') in_string = !in_string;
      result += source.front();
      source.remove_prefix(1);
    }
  }
  return result;
}

std::optional<std::size_t> find_json_error(std::string_view source) {
  if (Json::accept(source)) return std::nullopt;
  try {
    std::ignore = Json::parse(source, [](int, Json::parse_event_t, Json&) { return false; });
  } catch (const Json::parse_error& error) {
    return std::min(error.byte, source.size() + 1) - 1;
  } catch (const Json::out_of_range&) {  // a number that no double can hold
    return 0;
  }
  return 0;
}

std::optional<std::string> decode_json_string(std::string_view quoted) {
  Json value = Json::parse(quoted, nullptr, /*allow_exceptions=*/false);
  if (!value.is_string()) return std::nullopt;
  return std::move(value.get_ref<std::string&>());
}

}  // namespace gatework
