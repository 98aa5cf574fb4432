// Predicts a text's next character, and so can score, write and be watched reading one.
#pragma once

#include <functional>

#include "gatework/nlp/characters.hpp"
#include "gatework/nlp/inspection.hpp"

namespace gatework {

struct Sampling {
  Index length = 500;  // in characters
  // Below 1 it keeps to likelier characters, and at 0 it always takes the likeliest.
  double temperature = 0.8;
  std::uint32_t seed = 1;
};

class LanguageModel : public NetworkModel<LanguageModel, LanguageRules> {
 public:
  LanguageModel(const LanguageData& data, Backend& backend);

  // The loss is in nats a character, and the accuracy is that of the likeliest one.
  Score evaluate(const CharacterText& text);
  // Continues the prompt, which may be empty, and gives each character to `use` as it is drawn. It
  // runs on this thread's CPU, in the same time for each.
  void generate(const CharacterText& prompt, const Sampling& sampling,
                const std::function<void(std::string_view)>& use) const;
  // The score is the log-probability of the text.
  Inspection inspect(std::span<const std::int32_t> text);

  [[nodiscard]] const Alphabet& alphabet() const { return alphabet_; }

 private:
  friend NetworkModel;

  LanguageModel(const SafetensorsFile& file, Backend& backend);
  void build(Backend& backend);
  void write(SafetensorsWriter& writer) const;
  std::vector<EpochReport> learn(const LanguageData& data, const TrainingOptions& options);

  Alphabet alphabet_;
};

}  // namespace gatework
