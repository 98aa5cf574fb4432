#include "gatework/nlp/characters.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include <fmt/format.h>

#include "gatework/io/printable.hpp"
#include "gatework/io/split.hpp"
#include "gatework/io/text_stream.hpp"
#include "gatework/io/unicode.hpp"

namespace gatework {

CodePoints code_points_of(std::string_view text) {
  std::string composed;
  return decode(unicode::to_nfc(text, composed));
}

CodePoints decode(std::string_view text) {
  CodePoints codes;
  codes.reserve(std::ranges::count_if(text, std::not_fn(unicode::is_continuation)));
  while (!text.empty()) {
    const unicode::Character first = unicode::first_character(text);
    codes.push_back(first.code);
    text.remove_prefix(first.size);
  }
  return codes;
}

CodePoints read_code_points(const std::vector<std::string>& sources, const std::string& encoding) {
  std::string text;
  for (const std::string& source : sources) {
    TextStream file(source, encoding);
    file.stop_keeping();
    file.skip_byte_order_mark();
    if (file.at_end()) throw Error(file.name() + ": there is no text");
    for (std::string_view some; !(some = file.window()).empty(); file.skip(some.size()))
      text += some;
  }
  if (text.empty()) throw Error("there is no file to read");
  return code_points_of(text);
}

std::string as_utf8(std::span<const std::int32_t> codes) {
  std::string text(4 * codes.size(), 0);
  char* end = text.data();
  for (const std::int32_t code : codes) end = unicode::write_character(code, end);
  text.resize(end - text.data());
  return text;
}

Alphabet::Alphabet(std::span<const std::int32_t> codes) : codes_(std::from_range, codes) {
  for (const auto [place, code] : std::views::enumerate(codes)) {
    if (code >= std::ssize(tokens_)) tokens_.resize(code + 1, unknown);
    tokens_[code] = static_cast<std::int32_t>(place) + 1;
  }
}

Alphabet Alphabet::commonest_in(std::span<const std::int32_t> text, Index most) {
  std::vector<Index> counts(std::ranges::max(text) + 1);
  for (const std::int32_t code : text) ++counts[code];
  std::vector<std::int32_t> codes = numbers_below(std::ssize(counts));
  std::erase_if(codes, [&](std::int32_t code) { return counts[code] == 0; });
  std::ranges::stable_sort(codes, std::greater(), [&](std::int32_t code) { return counts[code]; });
  return Alphabet(std::span(codes).first(std::min(std::ssize(codes), most)));
}

CharacterText Alphabet::encode(std::span<const std::int32_t> text) const {
  CharacterText encoded;
  encoded.tokens.reserve(text.size() + 1);
  encoded.tokens.push_back(std::max(token_of('\n'), 1));
  for (const std::int32_t code : text) encoded.tokens.push_back(token_of(code));
  encoded.unknown = std::ranges::count(encoded.tokens, unknown);
  return encoded;
}

void LanguageData::add_to(Digest& digest) const {
  digest.add(alphabet.codes());
  for (const CharacterText* part : {&train, &valid}) {
    digest.add<char>(std::to_string(part->size()));
    digest.add<std::int32_t>(part->tokens);
  }
}

LanguageData read_language_data(const DataSources& sources, LanguageRecipe recipe) {
  recipe.take_fractions(sources);
  const SplitOptions fractions =
      split_options(sources, {recipe.valid_fraction, recipe.test_fraction});
  fractions.check();
  const std::string& encoding = sources.options.table.encoding;
  const CodePoints all = read_code_points(sources.train, encoding);
  const Index tests = std::llround(fractions.test_fraction * all.size());
  const Index valids = std::llround(fractions.valid_fraction * all.size());
  const Index trains = std::ssize(all) - tests - valids;
  if (trains < 2)
    throw Error(
        fmt::format("{}: there is too little text to train on", printable(sources.train[0])));

  TrainingSettings& training = recipe.training;
  const Index each = training.truncation > 0 ? training.truncation : recipe.rules.passage;
  training.batch_size = std::min<Index>(
      training.batch_size, std::max<Index>(trains / each / recipe.rules.epoch_steps, 4));
  const std::span<const std::int32_t> text = all;
  const Alphabet alphabet = Alphabet::commonest_in(text.first(trains), recipe.rules.max_characters);
  const auto encode = [&](const std::vector<std::string>& given,
                          std::span<const std::int32_t> own) {
    return given.empty() ? alphabet.encode(own)
                         : alphabet.encode(read_code_points(given, encoding));
  };
  return {std::move(recipe), alphabet, alphabet.encode(text.first(trains)),
          encode(sources.valid, text.subspan(trains, valids)),
          encode(sources.test, text.last(tests))};
}

}  // namespace gatework
