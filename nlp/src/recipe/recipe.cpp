#include "gatework/nlp/recipe.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "gatework/io/printable.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/nlp/stop_words.hpp"
#include "recipe/keys.hpp"

namespace gatework {
namespace {

constexpr BuiltInRecipe built_in[] = {
#include "recipes.inc"
};

bool names_a_file(const Recipe& recipe) {
  return recipe.stop_list != "none" && recipe.stop_list != "english";
}

// A built-in name has no dot or slash, and wins over a file that is named as it is.
bool is_path(const std::string& name) {
  if (std::ranges::count(built_in, name, &BuiltInRecipe::name) > 0) return false;
  std::error_code unreadable;
  return name.find_first_of("./") != std::string::npos ||
         std::filesystem::is_regular_file(name, unreadable);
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

Recipe read_recipe_file(const std::filesystem::path& path) {
  Recipe recipe = parse_recipe(RecipeFile::text_at(path), path);
  if (names_a_file(recipe)) recipe.stop_list = path.parent_path() / recipe.stop_list;
  return recipe;
}

void apply_changes(std::span<const std::string> changes, Recipe& recipe) {
  for (const std::string& change : changes) apply_change(change, sections_of(recipe));
  if (recipe.precision == Precision::int8 && recipe.find<EncoderRules>() == nullptr) {
    throw Error(
        "the precision int8 is for prediction and frozen encoders; train in mixed or fp32, and "
        "ask for int8 when you predict");
  }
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

std::span<const BuiltInRecipe> built_in_recipes() { return built_in; }

const BuiltInRecipe& built_in_recipe(std::string_view name) {
  std::vector<std::string_view> names;
  for (const BuiltInRecipe& recipe : built_in) {
    if (recipe.name == name) return recipe;
    names.push_back(recipe.name);
  }
  throw Error(
      fmt::format("there is no built-in recipe {}, only {}; or give the path of a .toml file",
                  excerpt(name), fmt::join(names, ", ")));
}

Recipe load_recipe(const std::string& name_or_path, std::span<const std::string> changes) {
  Recipe recipe = is_path(name_or_path)
                      ? read_recipe_file(name_or_path)
                      : parse_recipe(built_in_recipe(name_or_path).toml, name_or_path);
  if (recipe.name.empty())
    recipe.name = printable(std::filesystem::path(name_or_path).stem().string());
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
