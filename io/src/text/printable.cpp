#include "gatework/io/printable.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gatework/io/unicode.hpp"

namespace gatework {
namespace {

bool is_control(std::int32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [code, size] = unicode::first_character(text);
    if (!is_control(code)) {
      result += text.substr(0, size);
    } else if (size == 1) {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    } else {
      result += fmt::format("\\u{:04x}", code);
    }
    text.remove_prefix(size);
  }
  return result;
}

std::string printable_lines(std::string_view text) {
  std::string result;
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    result += printable(text.substr(0, end)) + '\n';
    text.remove_prefix(end + 1);
  }
  return result + printable(text);
}

std::string excerpt(std::string_view text) {
  constexpr int most_characters = 48;
  std::size_t size = 0;
  for (int count = 0; count < most_characters && size < text.size(); ++count) {
    size += unicode::first_character(text.substr(size)).size;
  }
  return fmt::format("'{}{}'", printable(text.substr(0, size)), size < text.size() ? "..." : "");
}

std::string excerpts(std::span<const std::string> texts) {
  const std::size_t shown = std::min<std::size_t>(texts.size(), 20);
  std::string list;
  for (const std::string& text : texts.first(shown)) {
    list += (list.empty() ? "" : ", ") + excerpt(text);
  }
  if (shown < texts.size()) list += fmt::format(" and {} more", texts.size() - shown);
  return list;
}

}  // namespace gatework
