#include "gatework/nlp/recipe.hpp"

#include <algorithm>
#include <filesystem>
#include <limits>

#include <fmt/format.h>

#include "gatework/io/printable.hpp"
#include "gatework/io/recipe_file.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/nlp/stop_words.hpp"

namespace gatework {
namespace {

// Each key is declared once, here, for reading, writing and changing.

constexpr double max_int = std::numeric_limits<int>::max();

std::vector<Key> text_keys(Recipe& recipe) {
  if (recipe.find<EncoderRules>() != nullptr) {  // which has rules of its own for the rest
    return {{"drop_words", &recipe.text.drop_words},
            {"strip", &recipe.text.strip},
            {"max_tokens", &recipe.text.max_tokens, 3, max_int}};
  }
  return {{"tokens", Key::Choice(recipe.text.tokens, token_kind_names)},
          {"lowercase", &recipe.text.lowercase},
          {"skip_joiners", &recipe.text.skip_joiners},
          {"min_length", &recipe.text.min_length, 1, max_int},
          {"max_length", &recipe.text.max_length, 1, max_int},
          {"stop_words", &recipe.stop_list},
          {"drop_words", &recipe.text.drop_words},
          {"strip", &recipe.text.strip},
          {"max_tokens", &recipe.text.max_tokens, 1, max_int}};
}

std::vector<Key> keys_of(VocabularyRules& rules) {
  return {{"max_words", &rules.max_words, 2, max_int},
          {"min_count", &rules.min_count, 1, max_int},
          {"unknown_token", &rules.unknown_token},
          {"token_features", &rules.token_features},
          {"vector_words", &rules.vector_words, 0, max_int}};
}

std::vector<Key> keys_of(NgramRules& rules) {
  return {{"enabled", &rules.enabled},
          {"characters", &rules.characters, 0, 16},
          {"layers_vote", &rules.layers_vote, 1e-3, 1e3},
          {"max_rows", &rules.max_rows, 16, 1 << 28},
          {"rate_factor", &rules.adam.rate_factor, 0, 1e6},
          {"epsilon", &rules.adam.epsilon, 0, 1}};
}

std::vector<Key> keys_of(TfidfRules& rules) {
  return {{"shortest", &rules.shortest, 1, 8},
          {"longest", &rules.longest, 1, 8},
          {"sublinear", &rules.sublinear},
          {"min_texts", &rules.min_texts, 1, max_int}};
}

std::vector<Key> keys_of(EncoderRules& rules) {
  return {{.name = "name", .target = &rules.name, .required = true},
          {"revision", &rules.revision},
          {"digest", &rules.digest},
          {"output", Key::Choice(rules.output, encoder_output_names)},
          {"components", &rules.components, 0, 1 << 16}};
}

std::vector<Key> keys_of(LearnerSettings& learner) {
  return {{.name = "kind", .target = Key::Choice(learner.kind, learner_names), .required = true},
          {"c", &learner.c, 1e-9, 1e9},
          {"tolerance", &learner.tolerance, 0, 1},
          {"shuffle", &learner.shuffle},
          {"trees", &learner.trees, 1, 100'000},
          {"neighbours", &learner.neighbours, 1, 100'000},
          {"folds", &learner.folds, 2, 1000}};
}

std::vector<Key> training_keys(Recipe& recipe) {
  auto* learner = recipe.find<LearnerSettings>();
  if (learner != nullptr) return recipe.common_keys(learner->epochs);
  std::vector<Key> keys = recipe.network_keys();
  keys.append_range(recipe.class_keys());
  keys.push_back({"always_softmax", &recipe.always_softmax});
  return keys;
}

// In the order in which they are written. They point into `recipe`.
std::vector<Section> sections_of(Recipe& recipe) {
  std::vector<Section> sections = {
      {.keys = {{"name", &recipe.name}, {"description", &recipe.description}}},
      {.name = "text", .keys = text_keys(recipe)}};
  const auto add = [&sections](const char* name, auto& rules) {
    sections.push_back({.name = name, .keys = keys_of(rules)});
  };
  auto* embeddings = recipe.find<EmbeddingRules>();
  if (embeddings != nullptr) add("vocabulary", embeddings->vocabulary);
  if (auto* tfidf = recipe.find<TfidfRules>()) add("tfidf", *tfidf);
  if (auto* encoder = recipe.find<EncoderRules>()) add("encoder", *encoder);
  if (auto* layers = recipe.find<Layers>()) sections.append_range(layer_sections(*layers));
  if (embeddings != nullptr) add("ngrams", embeddings->ngrams);
  if (auto* learner = recipe.find<LearnerSettings>()) add("learner", *learner);
  sections.push_back({.name = "training", .keys = training_keys(recipe)});
  return sections;
}

bool names_a_file(const Recipe& recipe) {
  return recipe.stop_list != "none" && recipe.stop_list != "english";
}

// With the parts that the tables call for, and none of their keys read yet.
Recipe outline_of(const RecipeFile& file) {
  const auto forbid = [&](const char* one, std::initializer_list<const char*> others) {
    for (const char* other : others) {
      if (file.has(one) && file.has(other))
        file.fail(fmt::format("[{}] cannot go with [{}]", one, other));
    }
  };
  forbid("tfidf", {"encoder", "vocabulary", "layers", "ngrams"});
  forbid("encoder", {"vocabulary", "ngrams"});
  forbid("learner", {"layers"});
  if (file.has("learner") ? !file.has("tfidf") && !file.has("encoder") : file.has("tfidf")) {
    file.fail("[tfidf] needs a [learner], and a [learner] needs [tfidf] or an [encoder]");
  }
  Recipe recipe;
  if (file.has("tfidf")) recipe.features = TfidfRules();
  if (file.has("encoder")) {
    recipe.features = EncoderRules();
    recipe.text = {.tokens = TokenKind::verbatim, .lowercase = false};
  }
  if (file.has("learner")) {
    recipe.scorer = LearnerSettings();
  } else if (file.has("layers") || !file.has("encoder")) {
    recipe.scorer = file.layers(std::array{LayerSpec::of<Join>()});
  }
  if (file.has("encoder") && recipe.separates_columns())
    file.fail("an [encoder] has nothing to join");
  return recipe;
}

void apply_changes(std::span<const std::string> changes, Recipe& recipe) {
  for (const std::string& change : changes) apply_change(change, sections_of(recipe));
  if (recipe.find<EncoderRules>() == nullptr) require_trainable(recipe.precision);
}

void read_stop_list(Recipe& recipe) {
  if (recipe.stop_list == "none") recipe.text.stop_words.clear();
  if (recipe.stop_list == "english") recipe.text.stop_words = english_stop_words();
  if (names_a_file(recipe)) {
    recipe.text.stop_words = read_stop_words(recipe.stop_list);
    // A model holds the words themselves, and should not give away its maker's folders.
    recipe.stop_list = printable(std::filesystem::path(recipe.stop_list).filename().string());
  }
}

}  // namespace

Recipe load_recipe(const std::string& name_or_path, std::span<const std::string> changes) {
  const RecipeSource source = find_recipe(name_or_path);
  Recipe recipe = parse_recipe(source.toml, name_or_path);
  if (names_a_file(recipe)) recipe.stop_list = source.folder / recipe.stop_list;
  if (recipe.name.empty()) recipe.name = source.name;
  apply_changes(changes, recipe);
  read_stop_list(recipe);
  return recipe;
}

Recipe change_recipe(Recipe recipe, std::span<const std::string> changes) {
  apply_changes(changes, recipe);
  const auto sets_stop_list = [](const std::string& any) {
    return any.starts_with("text.stop_words=");
  };
  if (std::ranges::any_of(changes, sets_stop_list)) read_stop_list(recipe);
  return recipe;
}

bool can_change(Recipe recipe, std::string_view change) {
  return has_key_for(change, sections_of(recipe));
}

Recipe parse_recipe(std::string_view toml, const std::string& origin) {
  constexpr std::string_view tables[] = {"text",   "vocabulary", "tfidf",   "encoder",
                                         "layers", "ngrams",     "learner", "training"};
  const RecipeFile file(toml, origin);
  file.require_task(TaskKind::text);
  Recipe recipe = outline_of(file);
  file.read(sections_of(recipe), tables);
  return recipe;
}

std::string format_recipe(Recipe recipe) { return format_sections(sections_of(recipe)); }

bool Recipe::has_layer(std::string_view kind) const {
  const auto* layers = find<Layers>();
  return layers != nullptr && std::ranges::contains(*layers, kind, &LayerSpec::kind);
}

Embedding::Settings* Recipe::embedding() {
  auto* layers = find<Layers>();
  return layers == nullptr || layers->empty() ? nullptr : layers->front().settings<Embedding>();
}

TextRules Recipe::reading_rules() const {
  TextRules rules = text;
  if (const auto* embeddings = find<EmbeddingRules>()) {
    if (embeddings->vocabulary.token_features) rules.lowercase = false;
    if (embeddings->ngrams.enabled) rules.max_tokens = unlimited;
  }
  // Its limit is in word pieces, and a stray accent may have none.
  if (find<EncoderRules>() != nullptr) rules.max_tokens = 2 * std::min(text.max_tokens, 1 << 13);
  return rules;
}

}  // namespace gatework
