// A recipe says how a classifier is made: its text rules, its layers and its training settings.
// It is written in TOML; docs/recipes.md lists the keys.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "gatework/core/layers/embedding.hpp"
#include "gatework/core/learners.hpp"
#include "gatework/io/recipes.hpp"
#include "gatework/nlp/tokenizer.hpp"

namespace gatework {

// In a recipe, the layers before a join are made once for each text column, with a vocabulary each.
struct Join {
  static constexpr std::string_view kind = "join";
  struct Settings {
    bool only_if_several = false;  // with one column, the layers after it are left out

    std::vector<Key> keys() { return {{"only_if_several", &only_if_several}}; }
  };
};

// Which tokens get a row of the embedding. They are counted in the training rows.
struct VocabularyRules {
  int max_words = unlimited;  // the most frequent, with the unknown token as one of them
  int min_count = 1;
  bool unknown_token = false;  // other tokens share one row, instead of being dropped
  // A token is the sum of its word, its shape, and its first and its last three characters.
  bool token_features = false;
  int vector_words = 0;  // this many words from the top of a file of vectors are kept as well

  bool operator==(const VocabularyRules&) const = default;
};

// A linear voter beside the layers, on TF-IDF weights of the whole text's words, pairs of words and
// runs of characters.
struct NgramRules {
  bool enabled = false;
  int characters = 3;        // in a run; 0 for none
  int max_rows = 1 << 20;    // of the table that they are hashed into
  float layers_vote = 0.3F;  // the weight of the layers' vote beside theirs, before calibration
  AdamOverrides adam = {.rate_factor = 50, .epsilon = 1e-3F};

  bool operator==(const NgramRules&) const = default;
};

struct EmbeddingRules {
  VocabularyRules vocabulary;
  NgramRules ngrams;

  bool operator==(const EmbeddingRules&) const = default;
};

// Runs of tokens as features, weighted by TF-IDF as scikit-learn does it.
struct TfidfRules {
  int shortest = 1;  // in tokens
  int longest = 1;
  bool sublinear = false;  // 1 + ln(count) in place of the count
  int min_texts = 1;       // a run that is in fewer training rows is left out

  bool operator==(const TfidfRules&) const = default;
};

enum class EncoderOutput : std::uint8_t {
  sentence,  // by its sentence-transformers modules; or if it has none, as `mean`
  pooler,
  first,
  mean,
};

constexpr std::array<std::string_view, 4> encoder_output_names = {"sentence", "pooler", "first",
                                                                  "mean"};

// A pretrained, frozen transformer, which gives a vector for each text.
struct EncoderRules {
  std::string name;      // a folder, or a name at Hugging Face
  std::string revision;  // a branch, a tag or a commit; empty for a folder or for the main branch
  std::string digest;    // of its files. Unless this is empty, other files are refused
  EncoderOutput output = EncoderOutput::sentence;
  int components = 0;  // that PCA keeps; 0 for no PCA

  bool operator==(const EncoderRules&) const = default;
};

// A text becomes embeddings, TF-IDF weights or an encoder's vector. The first go to layers, the
// second to a linear learner, and the third to either.
using FeatureRules = std::variant<EmbeddingRules, TfidfRules, EncoderRules>;
using ScorerRules = std::variant<Layers, LearnerSettings>;

struct Recipe : RecipeBase {
  TextRules text;
  std::string stop_list = "none";  // where text.stop_words came from: "none", "english" or a file
  FeatureRules features;
  ScorerRules scorer;
  bool always_softmax = false;  // two classes get two logits, not one

  // Its `features` or its `scorer`, if they are of this kind, and otherwise null.
  template <class Rules>
  [[nodiscard]] auto* find(this auto&& self) {
    if constexpr (std::is_constructible_v<ScorerRules, Rules>) {
      return std::get_if<Rules>(&self.scorer);
    } else {
      return std::get_if<Rules>(&self.features);
    }
  }
  [[nodiscard]] bool has_layer(std::string_view kind) const;
  [[nodiscard]] bool separates_columns() const { return has_layer(Join::kind); }
  [[nodiscard]] Index logits(Index classes) const {
    return always_softmax ? classes : logits_for(classes);
  }
  // Of the first layer; none if that is something else, which no network allows.
  [[nodiscard]] Embedding::Settings* embedding();
  // For a Tokenizer: these keep the case or the end of a text where a later stage needs them.
  [[nodiscard]] TextRules reading_rules() const;
};

// A built-in recipe or a file, with its stop words read. Each change has the form KEY=VALUE,
// as in "training.epochs=5" or "lstm1.hidden=64". One that names a list adds an entry to it.
Recipe load_recipe(const std::string& name_or_path, std::span<const std::string> changes = {});

// The same for a recipe that has its stop words already, as a model's has.
Recipe change_recipe(Recipe recipe, std::span<const std::string> changes);

// Whether that key is one of this recipe's.
bool can_change(Recipe recipe, std::string_view change);

// From and to TOML, without the list of stop words. Every key is written, so that a later change
// of a default cannot alter the meaning. `origin` is for messages.
Recipe parse_recipe(std::string_view toml, const std::string& origin);
std::string format_recipe(Recipe recipe);

// The recipe's layers on a Featurizer's inputs, and then the logits. Throws if their order is
// impossible.
std::unique_ptr<Network> build_network(const Recipe& recipe, const std::vector<Input>& inputs,
                                       Backend& backend, Index classes = 2);

}  // namespace gatework
