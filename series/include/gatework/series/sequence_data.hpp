// From a table with a row for each step to sequences of numbers, with a class for each or at each
// step.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "gatework/io/evaluation.hpp"
#include "gatework/io/network_model.hpp"
#include "gatework/series/features.hpp"

namespace gatework {

struct SequenceRules {
  static constexpr TaskKind task = TaskKind::sequences;
  // What gets a class. With `found`, each step does if the labels change within sequences.
  enum class Answers : std::uint8_t { found, sequences, steps };
  static constexpr std::array<std::string_view, 3> answer_names = {"auto", "sequences", "steps"};

  std::string group;                  // a column that names each row's sequence; else a file is one
  std::vector<std::string> features;  // none means all the other columns
  std::vector<std::string> time;      // as `choose_time_columns` takes it
  Answers answers = Answers::found;
  int piece = 128;  // with a class at each step, training cuts sequences into pieces this long

  std::vector<Key> keys();
};

using SequenceRecipe = TaskRecipe<SequenceRules>;

// What a sequence classifier remembers of its training rows.
struct SequenceSchema {
  DataSchema labels;
  std::vector<std::int64_t> class_rows;  // how many training answers each class had
  Features features;
  bool per_step = false;
};

// Sequences laid end to end. An answer is for a sequence, or else for a step.
struct SequenceSet {
  struct Origin {
    std::int32_t sequence = 0;
    std::int32_t file = 0;
    std::int64_t line = 0;
  };

  bool per_step = false;
  std::vector<std::int64_t> offsets = {0};
  std::vector<float> features;
  std::vector<std::int32_t> labels;  // of each answer, if they were read
  std::vector<Origin> origins;       // of each answer
  std::vector<std::string> names;    // of each sequence
  std::vector<std::string> files;

  [[nodiscard]] Index size() const { return std::ssize(names); }
  [[nodiscard]] Index labelled() const {
    return std::ssize(labels) - std::ranges::count(labels, no_label);
  }
  [[nodiscard]] Examples view() const {
    return {.offsets = offsets, .features = features, .labels = labels, .per_step = per_step};
  }
};

struct SequenceReport : ReadReport {
  Index missing_values = 0;
  bool was_sorted = false;  // its rows were out of order
};

struct SequenceData {
  SequenceRecipe recipe;  // with its columns named
  SequenceSchema schema;
  SequenceSet train;
  SequenceSet valid;
  SequenceSet test;
  SequenceReport report;

  void add_to(Digest& digest) const;
  [[nodiscard]] double positions() const { return train.offsets.back(); }
};

// Whole sequences are held out. If they have a class at each step and are fewer than ten, the end
// of each is held out instead.
SequenceData read_sequence_data(const DataSources& sources, SequenceRecipe recipe);

struct SequenceFile {
  SequenceSet set;
  SequenceReport report;
};

// For a model that exists already. `purpose` is `eval` or `predict`.
SequenceFile read_sequences(const std::vector<std::string>& sources, ReadOptions options,
                            const SequenceRules& rules, const SequenceSchema& schema,
                            ReadPurpose purpose);

}  // namespace gatework
