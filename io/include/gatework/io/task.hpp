// The kinds of job that a recipe can be for, and that a model can do.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gatework {

enum class TaskKind : std::uint8_t { text, forecast, sequences, language };

// As a recipe and a model file have them.
constexpr std::array<std::string_view, 4> task_names = {"text", "forecast", "sequences",
                                                        "language"};
constexpr std::string_view name_of(TaskKind task) { return task_names[static_cast<int>(task)]; }

// What its model is, for messages.
constexpr std::string_view model_noun(TaskKind task) {
  constexpr std::array nouns = {"a text classifier", "a forecaster", "a sequence classifier",
                                "a language model"};
  return nouns[static_cast<int>(task)];
}

// Whether its answers are classes.
constexpr bool has_accuracy(TaskKind task) { return task != TaskKind::forecast; }

}  // namespace gatework
