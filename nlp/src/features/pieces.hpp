// The entries of a vocabulary that a token stands for.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gatework {

// No token has a space in it, so no token is mistaken for this or for a piece with a tag.
constexpr std::string_view unknown_entry = "unknown word";

inline bool is_plain_word(std::string_view entry) { return !entry.contains(' '); }

struct PieceRules {
  bool token_features = false;
  bool lowercase = false;
};

// The word. With token features, then also as in "first hel", "last llo" and "shape Xxxxx".
std::vector<std::string> pieces_of(std::string_view form, PieceRules rules);

// A token tells a model something if these add up to more than 0 over its entries. Words and their
// parts count, but not shapes, nor anything of a token that starts with a punctuation mark.
int evidence_of(std::string_view entry);

}  // namespace gatework
