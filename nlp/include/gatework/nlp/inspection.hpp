// What a classifier's recurrent layers do on one text, and their statistics over many.
#pragma once

#include "gatework/core/lstm_record.hpp"
#include "gatework/nlp/classifier.hpp"

namespace gatework {

struct Inspection {
  // Those that those layers read, as they are spelled in the text; one input's after another's.
  std::vector<std::string> tokens;
  std::vector<Index> first_tokens = {0};  // of each input
  // Their score is the log-odds of the verdict against its rival.
  std::vector<LstmRecord> layers;
  // The tokens are a language model's, and the score is their log-probability.
  bool is_of_characters = false;

  // These are empty for a network that is no classifier's.
  std::vector<std::string> classes;
  Prediction prediction;
  // The verdict's probability if the text ended after a number of the tokens, at up to 100 places.
  std::vector<std::pair<Index, float>> course;
};

constexpr Index most_inspected_tokens = 20'000;
// Throws if there are none, or more than that.
void check_inspected_length(Index tokens);

// The place among its models of the one that is inspected. Throws if none has a recurrent layer.
std::size_t model_with_lstm(const Classifier& classifier);

// Throws if the classifier has no recurrent layer, or if that would read no token or too many.
Inspection inspect(Classifier& classifier, std::span<const std::string_view> texts);

// Of any network's current batch, which is one sequence with a name for each step. The score is the
// sum of the last row of the output.
Inspection inspect(Network& network, std::vector<std::string> names);

// A token at which a unit's h was far from 0, and the text around it.
struct Excitement {
  float h = 0;
  std::string place;
  std::string before;
  std::string token;
  std::string after;
};

struct LayerSurvey {
  std::string name;
  const char* direction = "";
  Cell cell = Cell::lstm;
  std::vector<UnitStatistics> units;
  // For each unit, the strongest three, each from another row.
  std::vector<std::vector<Excitement>> excitements;

  // Takes in a batch's statistics, and none of its excitements.
  void add(const LstmRecord& record);

  [[nodiscard]] std::string title() const { return name + ' ' + direction; }
  [[nodiscard]] Index dead_units() const;
  // The shortest first.
  [[nodiscard]] std::vector<double> memory_lengths() const;
};

std::vector<LayerSurvey> layer_surveys(const Inspection& inspection);

struct Survey {
  ReadReport report;
  Index tokens = 0;
  std::vector<LayerSurvey> layers;
};

// Memory does not grow with the size of the sources.
Survey survey(Classifier& classifier, const std::vector<std::string>& sources, ReadOptions options);

// The share of a layer's values of one gate that are near the low end of its range, and the high.
std::pair<double, double> saturation(std::span<const UnitStatistics> units, int gate);

}  // namespace gatework
