#include "gatework/nlp/tokenizer.hpp"

#include <cstring>
#include <deque>
#include <utility>

#include <fmt/core.h>
#include <re2/re2.h>

#include "gatework/io/printable.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/wording.hpp"
#include "tokens/words.hpp"

namespace gatework {
namespace {

// Long texts go piece by piece, which bounds the buffers and ends the work soon after a cut.
std::string_view take_piece(std::string_view& text) {
  constexpr std::size_t piece_size = 1 << 14;
  const std::string_view piece = text.substr(0, text.find(' ', piece_size));
  text.remove_prefix(piece.size());
  return piece;
}

// Calls keep(a range of bytes) for the parts around the matches, all but the last of which are to
// be followed by a space. RE2's own replacement would also put one at every empty match.
template <class Keep>
void between_matches(std::string_view text, const RE2& pattern, Keep keep) {
  Index copied = 0;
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
      keep(Range{copied, static_cast<Index>(start)});
      copied = from;
    }
  }
  keep(Range{copied, std::ssize(text)});
}

// A text that has been rewritten, with the bytes of the first version that each byte comes from.
struct TracedText {
  std::string text;
  std::vector<Range> origins;

  static TracedText composed(std::string_view given) {
    TracedText result;
    std::string storage;
    for (std::string_view left = unicode::trim(given); !left.empty();) {
      const std::string_view cluster = left.substr(0, unicode::first_cluster(left));
      const Index begin = cluster.data() - given.data();
      result.text += unicode::to_nfc(cluster, storage);
      result.origins.resize(result.text.size(), {begin, begin + std::ssize(cluster)});
      left.remove_prefix(cluster.size());
    }
    return result;
  }

  [[nodiscard]] TracedText without(const RE2& pattern) const {
    TracedText result;
    between_matches(text, pattern, [&](Range kept) {
      result.text.append(text, kept.begin, kept.size()).push_back(' ');
      result.origins.insert(result.origins.end(), origins.begin() + kept.begin,
                            origins.begin() + kept.end);
      result.origins.emplace_back();
    });
    result.text.pop_back();
    return result;
  }
};

}  // namespace

struct Tokenizer::State {
  static constexpr std::int32_t dropped = -1;

  // Looking a word up branches on its length at every turn, and those branches cannot be predicted.
  // So short words that were met lately are kept as two numbers, which are compared outright.
  struct Recent {
    std::array<std::uint64_t, 2> bytes = {};
    std::int32_t token = dropped;
  };
  static constexpr int recent_bits = 14;

  TextRules rules;
  WordFinder finder{rules};
  std::deque<RE2> patterns;
  Vocabulary unwanted;  // case-folded
  Vocabulary forms;
  std::vector<bool> is_kept;  // for each form
  std::vector<Recent> recent = std::vector<Recent>(1 << recent_bits);
  std::string stripped;
  std::string scratch;

  std::int32_t look_up(std::string_view word) {
    const std::int32_t form = forms.add(word);
    if (form == std::ssize(is_kept)) {
      is_kept.push_back(unwanted.size() == 0 ||
                        unwanted.find(unicode::fold(word)) == Vocabulary::unknown);
    }
    return is_kept[form] ? form : dropped;
  }

  // `word` is from the finder.
  std::int32_t token_of(std::string_view word) {
    static constexpr auto masks = [] {
      std::array<std::array<std::uint64_t, 2>, WordFinder::readable + 1> table = {};
      for (std::size_t size = 1; size < table.size(); ++size) {
        table[size] = table[size - 1];
        table[size][(size - 1) / 8] |= std::uint64_t{0xFF} << (size - 1) % 8 * 8;
      }
      return table;
    }();
    if (word.size() > WordFinder::readable) return look_up(word);
    std::array<std::uint64_t, 2> bytes = {};
    std::memcpy(bytes.data(), word.data(), WordFinder::readable);
    bytes = {bytes[0] & masks[word.size()][0], bytes[1] & masks[word.size()][1]};
    Recent& slot = recent[(bytes[0] + 3 * bytes[1]) * 0x9E3779B97F4A7C15 >> (64 - recent_bits)];
    if (((slot.bytes[0] ^ bytes[0]) | (slot.bytes[1] ^ bytes[1])) != 0)
      slot = {bytes, look_up(word)};
    return slot.token;
  }

  void add_unwanted(const std::string& entry, bool must_be_one_token) {
    const std::span<const std::string_view> words = finder.find(entry);
    if (must_be_one_token && words.size() > 1) {
      throw Error(
          fmt::format("cannot drop {}, which is {} tokens; name them one by one, or remove the "
                      "phrase with {}",
                      excerpt(entry), words.size(), setting::strip.name()));
    }
    for (const std::string_view word : words) {
      // "U.S." is no reason to drop every full stop.
      if (words.size() == 1 || unicode::is_word(word)) unwanted.add(unicode::fold(word));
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
  for (const std::string& entry : own.stop_words) state_->add_unwanted(entry, false);
  for (const std::string& entry : own.drop_words) state_->add_unwanted(entry, true);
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
    state_->scratch.clear();
    between_matches(text, pattern, [&](Range kept) {
      state_->scratch.append(text, kept.begin, kept.size()).push_back(' ');
    });
    state_->scratch.pop_back();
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
      tokens[count] = state.token_of(word);
      count += tokens[count] == State::dropped ? 0 : 1;
    }
    tokens.resize(std::min(count, most));
  }
}

std::vector<Range> Tokenizer::locate(std::string_view text) {
  TracedText traced = TracedText::composed(text);
  for (const RE2& pattern : state_->patterns) traced = traced.without(pattern);
  std::vector<Range> places;
  const std::span<const std::string_view> words = state_->finder.find(traced.text, places);
  std::vector<Range> kept;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (state_->token_of(words[at]) == State::dropped) continue;
    kept.push_back(
        {traced.origins[places[at].begin].begin, traced.origins[places[at].end - 1].end});
  }
  return kept;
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
