// The file from which an interrupted run of training goes on.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "gatework/core/trainer.hpp"
#include "training/data_parallel.hpp"

namespace gatework {

// What a run starts from. Equal ones give equal bits.
struct RunStart {
  const Network& network;
  const Loss& loss;
  Dataset training;
  Dataset validation;
  const TrainingSettings& settings;
};

class Checkpoint {
 public:
  // Throws unless all the ranks start from the same. Only the first touches the file.
  Checkpoint(Checkpointing options, const RunStart& start, const TrainingObserver& observer,
             DataParallel& replicas);

  // If a run is to be resumed, fills `state` and returns its epochs so far.
  std::vector<EpochReport> restore(std::span<Tensor* const> state);
  // A failure is only a warning: the run itself is still whole, and the next epoch tries again.
  void save(std::span<const EpochReport> history, std::span<Tensor* const> state);
  // Moves aside a file that was at the path before this run, and is not its own.
  void spare_other_run();

 private:
  // Returns the history, as JSON.
  std::string read(std::span<Tensor* const> state) const;
  void warn(const std::string& message) const;

  Checkpointing options_;
  const TrainingObserver& observer_;
  DataParallel& replicas_;
  std::string data_;  // digests
  std::string rest_;
  std::string spare_path_;  // for another run's file, while that is still in the way
};

}  // namespace gatework
