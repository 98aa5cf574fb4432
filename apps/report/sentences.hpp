// The sentences that both the terminal and the pages show.
#pragma once

#include <span>
#include <string>

#include "gatework/core/benchmark.hpp"
#include "gatework/nlp/classifier.hpp"
#include "gatework/nlp/exploration.hpp"

namespace gatework::report {

std::string describe(Shape shape);
std::string describe(const RowCounts& rows);
std::string describe(const ChosenColumns& columns);
std::string describe(const Duplicates& duplicates);
// Its scores and its speed, as in "loss 0.6931  accuracy 50.00%  (1.2 s, 90,000 tokens/s)".
std::string describe(const EpochReport& epoch, TaskKind task = TaskKind::text);
// As in "90,000 tokens/s".
std::string describe_speed(const EpochReport& epoch, TaskKind task);
// As in "1,200 parameters; fused kernels on cpu in fp32".
std::string describe(const Network& network, Precision precision);
// As in "at its best, after epoch 3". Empty if the last epoch was kept and there is no more to say.
std::string describe_kept_epoch(std::span<const EpochReport> history,
                                const TrainingSettings& settings);
std::string describe_split(Index train, Index valid, Index test, std::string_view noun = "row");
// Null if there is none.
const char* warning_of(const Prediction& prediction);
// What it is and how large, as in "a vocabulary of 900, 1,200 parameters; fused kernels on cpu".
std::string describe(const Model& model);
// Names the shortcuts and says what to do about them. Empty if there are none.
std::string shortcut_warning(const Audit& audit);
// What to say when there are none, and when there are some.
const char* no_shortcuts(const Audit& audit);
std::string shortcut_advice();
// From which size on the GPU is ahead.
std::string describe_overtaking(std::span<const ShapeTimings> results);

}  // namespace gatework::report
