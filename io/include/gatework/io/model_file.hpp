// What the model file of every task has in common, and the care of one while its model is trained.
// docs/model-file.md has the format.
#pragma once

#include <functional>
#include <string>

#include "gatework/core/path_lock.hpp"
#include "gatework/core/trainer.hpp"
#include "gatework/io/reading.hpp"
#include "gatework/io/task.hpp"

namespace gatework {

// `fingerprint` is a hash of the data and settings that it was trained with, or empty.
void mark_as_model(SafetensorsWriter& writer, TaskKind task, const std::string& fingerprint);
// Throws unless the file is a model for this task, in a format that this build reads.
SafetensorsFile open_model(const std::string& path, TaskKind task);
// Reads only the header. A file that cannot be read counts as `text`, whose loader will say why.
TaskKind task_of_model(const std::string& path);
// Throws unless the path can be written, and is free or holds a model.
void check_model_destination(const std::string& path);

// A classifier's columns and classes, and the training rows of each class.
void read_data_entry(const SafetensorsFile& file, DataSchema& schema,
                     std::vector<std::int64_t>& class_rows);
void write_data_entry(const DataSchema& schema, const std::vector<std::int64_t>& class_rows,
                      SafetensorsWriter& writer);

struct TrainingOptions {
  TrainingObserver observer;
  Checkpointing checkpointing;
  Ranks* ranks = nullptr;
};

inline std::string checkpoint_path(const std::string& model) { return model + ".checkpoint"; }

// What `train_into_file` needs of a model.
struct Trainee {
  Index network_bytes = 0;  // the size of its file; 0 for a learner, which keeps no checkpoint
  std::function<std::string()> fingerprint;  // as it will be after training
  std::function<void(const TrainingOptions&)> train;
  std::function<void()> save;
  std::function<void()> load;
};

// Holds disk space for the model from the start, and keeps a checkpoint beside `path` until the
// model is saved there. Of several ranks, only the first writes. It locks the path against other
// runs, unless the caller has done so already.
//
// If it is to resume, and finds no checkpoint but a model, it loads that and returns true; or
// throws, if that came from other data or settings.
bool train_into_file(const std::string& path, TrainingOptions options, const PathLock* lock,
                     const Trainee& model);

}  // namespace gatework
