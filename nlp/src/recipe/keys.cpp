#include "recipe/keys.hpp"

#include <limits>

namespace gatework {
namespace {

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

std::vector<Key> adam_keys(Recipe& recipe) {
  TrainingSettings& training = recipe.training;
  return {{"batch_size", &training.batch_size, 1, max_int},
          {"length_pool", &training.length_pool, 0, max_int},
          {"learning_rate", &training.adam.learning_rate, 1e-30, 1e30},
          {"beta1", &training.adam.beta1, 0, 0.999999},
          {"beta2", &training.adam.beta2, 0, 0.999999},
          {"epsilon", &training.adam.epsilon, 1e-30, 1},
          {"epsilon_after_correction", &training.adam.epsilon_after_correction},
          {"update_all_rows", &training.adam.update_all_rows},
          {"clip_norm", &training.adam.clip_norm, 0, 1e15},
          {"weight_decay", &training.adam.weight_decay, 0, 1000},
          {"learning_rate_decay", &training.learning_rate_decay, 1e-3, 1},
          {"class_weights", &recipe.class_weights},
          {"always_softmax", &recipe.always_softmax},
          {"averaging", &training.averaging, 0, 1},
          {"patience", &training.patience, 0, max_int},
          {"min_steps", &training.min_steps, 0, max_int},
          {"min_gain", &training.min_gain, 0, 1000},
          {"max_batch_tokens", &training.max_batch_tokens, 1, max_int}};
}

std::vector<Key> training_keys(Recipe& recipe) {
  TrainingSettings& training = recipe.training;
  auto* learner = recipe.find<LearnerSettings>();
  std::vector<Key> keys = {
      {"epochs", learner != nullptr ? &learner->epochs : &training.epochs, 1, max_int},
      {"seed", &training.seed, 0, std::numeric_limits<std::uint32_t>::max()},
      {"valid_fraction", &recipe.valid_fraction, 0, 1},
      {"test_fraction", &recipe.test_fraction, 0, 1},
      {"calibrate", &training.calibrate},
      {"precision", Key::Choice(recipe.precision, precision_names)}};
  if (learner == nullptr) keys.append_range(adam_keys(recipe));
  return keys;
}

}  // namespace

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

}  // namespace gatework
