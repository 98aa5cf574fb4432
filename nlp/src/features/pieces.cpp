#include "features/pieces.hpp"

#include <utf8proc.h>

#include "gatework/io/unicode.hpp"

namespace gatework {
namespace {

// X for a capital, x for any other letter, d for a digit and p for the rest, in runs of at most 4.
std::string shape_of(std::string_view form) {
  constexpr std::size_t longest = 16;
  std::string shape;
  while (!form.empty() && shape.size() < longest) {
    const auto [code, size] = unicode::first_character(form);
    form.remove_prefix(size);
    const std::string_view category = utf8proc_category_string(code);
    if (category[0] == 'M') continue;
    char sign = category[0] == 'N' ? 'd' : 'p';
    if (category[0] == 'L') sign = category == "Lu" ? 'X' : 'x';
    if (!shape.ends_with(std::string(4, sign))) shape += sign;
  }
  return shape;
}

}  // namespace

std::vector<std::string> pieces_of(std::string_view form, PieceRules rules) {
  if (!rules.token_features) return {std::string(form)};
  const std::string word = rules.lowercase ? unicode::lower(form) : std::string(form);
  std::size_t head = 0;
  std::size_t tail = word.size();
  for (int count = 0; count < 3 && tail > 0; ++count) {
    head += unicode::first_character(std::string_view(word).substr(head)).size;
    tail = unicode::start_before(word, tail);
  }
  return {word, "first " + word.substr(0, head), "last " + word.substr(tail),
          "shape " + shape_of(form)};
}

int evidence_of(std::string_view entry) {
  constexpr std::string_view first = "first ";
  if (entry.starts_with("last ")) return 1;
  if (entry.starts_with(first)) entry.remove_prefix(first.size());
  if (entry.empty() || !is_plain_word(entry)) return 0;
  return unicode::is_punctuation(entry) ? -1 : 1;
}

}  // namespace gatework
