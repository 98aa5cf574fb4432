// A Dictionary from and to a model's file.
#include <ranges>

#include <fmt/core.h>

#include "features/kinds.hpp"

namespace gatework {
namespace {

std::string vocabulary_name(std::size_t column) { return fmt::format("vocabulary{}", column + 1); }

std::string join_lines(const Vocabulary& words) {
  std::string text;
  text.reserve(words.bytes() + words.size());
  for (std::int32_t id = 0; id < words.size(); ++id)
    text.append(id == 0 ? "" : "\n").append(words.word(id));
  return text;
}

}  // namespace

Index Dictionary::entries() const {
  Index sum = 0;
  for (const Vocabulary& vocabulary : vocabularies) sum += vocabulary.size();
  return sum;
}

void Dictionary::write(SafetensorsWriter& writer) const {
  for (std::size_t at = 0; at < vocabularies.size(); ++at) {
    writer.add_text(vocabulary_name(at), join_lines(vocabularies[at]));
  }
  if (!idf.empty()) writer.add_floats("idf", idf);
  if (!pca) return;
  writer.add_floats("pca.mean", pca->mean);
  writer.add_array("pca.axes", {pca->components(), std::ssize(pca->mean)}, pca->axes);
  writer.add_floats("pca.shares", pca->shares);
}

Dictionary read_dictionary(const StoredFeatures& stored, bool has_idf) {
  const SafetensorsFile& file = stored.file;
  Dictionary dictionary;
  for (std::size_t at = 0; at < stored.columns; ++at) {
    Vocabulary& vocabulary = dictionary.vocabularies.emplace_back();
    for (const auto line : std::views::split(file.text(vocabulary_name(at)), '\n')) {
      const std::int32_t next_id = vocabulary.size();
      const std::int32_t id = vocabulary.add(std::string_view(line));
      if (id != next_id) file.fail("its vocabulary lists a word twice");
    }
  }
  if (!has_idf) return dictionary;
  append(dictionary.idf, file.floats("idf"));
  if (dictionary.idf.empty()) file.fail("its table of n-grams has the wrong size");
  return dictionary;
}

}  // namespace gatework
