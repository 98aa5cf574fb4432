#include "gatework/nlp/tokenizer.hpp"

#include <deque>
#include <utility>

#include <fmt/core.h>
#include <re2/re2.h>

#include "gatework/kernels/error.hpp"
#include "gatework/nlp/printable.hpp"
#include "tokens/words.hpp"
#include "unicode.hpp"

namespace gatework {
namespace {

// Long texts go piece by piece, which bounds the buffers and ends the work soon after a cut.
std::string_view take_piece(std::string_view& text) {
  constexpr std::size_t piece_size = 1 << 14;
  const std::string_view piece = text.substr(0, text.find(' ', piece_size));
  text.remove_prefix(piece.size());
  return piece;
}

// RE2's own replacement would also put a space at every empty match.
void blank_matches(std::string_view text, const RE2& pattern, std::string& result) {
  result.clear();
  std::size_t copied = 0;
  re2::StringPiece match;
  for (std::size_t from = 0;
       from < text.size() && pattern.Match(text, from, text.size(), RE2::UNANCHORED, &match, 1);) {
    const std::size_t start = match.data() - text.data();
    from = start + match.size();
    // Only the escape \C, which stands for any byte, could cut a character in two.
    while (from < text.size() && unicode::is_continuation(text[from])) ++from;
    if (match.empty() || unicode::is_continuation(text[start])) {
      ++from;
    } else {
      result.append(text, copied, start - copied).push_back(' ');
      copied = from;
    }
  }
  result.append(text, copied);
}

}  // namespace

struct Tokenizer::State {
  TextRules rules;
  WordFinder finder{rules};
  std::deque<RE2> patterns;
  Vocabulary unwanted;  // in lower case
  Vocabulary forms;
  std::vector<char> is_kept;  // for each form
  std::string stripped;
  std::string scratch;

  void add_unwanted(const std::string& entry) {
    const std::span<const std::string_view> words = finder.find(entry);
    for (const std::string_view word : words) {
      // "U.S." is no reason to drop every full stop.
      if (words.size() == 1 || unicode::is_word(word)) unwanted.add(unicode::lower(word));
    }
  }
};

Tokenizer::Tokenizer(TextRules rules) : state_(std::make_unique<State>(State{std::move(rules)})) {
  const TextRules& own = state_->rules;
  if (own.min_length < 1 || own.max_length < own.min_length) {
    throw Error(
        fmt::format("min_length is {} and max_length {}; they need 1 <= min_length <= max_length",
                    own.min_length, own.max_length));
  }
  if (own.max_tokens < 1) {
    throw Error(fmt::format("max_tokens is {}; it must be at least 1", own.max_tokens));
  }
  for (const std::string& entry : own.stop_words) state_->add_unwanted(entry);
  for (const std::string& entry : own.drop_words) state_->add_unwanted(entry);
  for (const std::string& source : own.strip) {
    std::string composed;
    const RE2& pattern =
        state_->patterns.emplace_back(unicode::to_nfc(source, composed), RE2::Quiet);
    if (pattern.ok()) continue;
    throw Error(fmt::format(
        "cannot strip {}: {}; write it in RE2's syntax, with \\ before a literal bracket",
        excerpt(source), printable(pattern.error())));
  }
}

Tokenizer::Tokenizer(Tokenizer&& other) noexcept = default;
Tokenizer& Tokenizer::operator=(Tokenizer&& other) noexcept = default;
Tokenizer::~Tokenizer() = default;

const Vocabulary& Tokenizer::forms() const { return state_->forms; }

std::string_view Tokenizer::strip(std::string_view text) {
  for (const RE2& pattern : state_->patterns) {
    blank_matches(text, pattern, state_->scratch);
    state_->stripped.swap(state_->scratch);
    text = state_->stripped;
  }
  return text;
}

void Tokenizer::append(std::string_view text, std::vector<std::int32_t>& tokens) {
  State& state = *state_;
  const std::size_t most = std::size_t{1} + state.rules.max_tokens;
  while (!text.empty() && tokens.size() < most) {
    const std::span<const std::string_view> words = state.finder.find(take_piece(text));
    std::size_t count = tokens.size();
    tokens.resize(count + words.size());
    for (const std::string_view word : words) {
      const std::int32_t form = state.forms.add(word);
      if (form == std::ssize(state.is_kept)) {
        const bool kept = state.unwanted.find(unicode::lower(word)) == Vocabulary::unknown;
        state.is_kept.push_back(kept ? 1 : 0);
      }
      tokens[count] = form;
      count += state.is_kept[form];
    }
    tokens.resize(std::min(count, most));
  }
}

std::vector<std::string> Tokenizer::tokenize(std::string_view text) {
  std::vector<std::int32_t> tokens;
  std::string composed;
  append(strip(unicode::to_nfc(text, composed)), tokens);
  tokens.resize(std::min<std::size_t>(tokens.size(), state_->rules.max_tokens));
  std::vector<std::string> words;
  words.reserve(tokens.size());
  for (const std::int32_t token : tokens) words.emplace_back(forms().word(token));
  return words;
}

}  // namespace gatework
