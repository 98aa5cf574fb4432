#include "gatework/io/model_file.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "gatework/core/replacement_file.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/kernels/wording.hpp"

namespace gatework {
namespace {

constexpr const char* format_name = "gatework";
constexpr const char* format_version = "2";
// It has only text classifiers, with no type of label and no gaps in their scorecards.
constexpr const char* first_format_version = "1";

std::optional<TaskKind> task_named(const std::string& name) {
  if (name.empty()) return TaskKind::text;
  const auto* found = std::ranges::find(task_names, name);
  if (found == task_names.end()) return std::nullopt;
  return static_cast<TaskKind>(found - task_names.begin());
}

bool is_finished(const std::string& path, const Trainee& model) {
  std::error_code missing;
  if (model.network_bytes > 0 && std::filesystem::exists(checkpoint_path(path), missing)) {
    return false;
  }
  if (std::filesystem::file_size(path, missing) == 0 || missing) return false;
  const std::string found =
      SafetensorsFile(path, advice("leave out {} to replace it", {setting::resume.name()}))
          .metadata("fingerprint");
  if (found == model.fingerprint()) return true;
  throw Error(fmt::format(
      "{1} is a finished model {2}, and {0} cannot add to one: it only continues an "
      "interrupted run. To update the model, train on its old rows and the new together; to "
      "replace it, leave out {0}",
      setting::resume.name(), path,
      found.empty() ? "that does not record its data and settings"
                    : "from other data or settings"));
}

// Every rank must call it.
bool as_first_rank_says(Ranks* ranks, bool own) {
  return ranks == nullptr ? own : ranks->gather<int>(std::array{own ? 1 : 0}).front() == 1;
}

}  // namespace

void mark_as_model(SafetensorsWriter& writer, TaskKind task, const std::string& fingerprint) {
  writer.set_metadata("format", format_name);
  writer.set_metadata("format_version", format_version);
  if (task != TaskKind::text) writer.set_metadata("task", std::string(name_of(task)));
  if (!fingerprint.empty()) writer.set_metadata("fingerprint", fingerprint);
}

SafetensorsFile open_model(const std::string& path, TaskKind task) {
  SafetensorsFile file(path);
  if (file.metadata("format") != format_name) {
    throw Error(fmt::format("{} is a safetensors file, but not a gatework model", file.path()));
  }
  const std::string version(file.metadata("format_version"));
  if (version != format_version && version != first_format_version) {
    throw Error(
        fmt::format("{} has format version {} and this gatework reads up to version {}; use a "
                    "newer gatework",
                    file.path(), excerpt(version), format_version));
  }
  if (!file.has_checksum()) file.fail("it has no checksum");
  const std::optional<TaskKind> own = task_named(file.metadata("task"));
  if (own == task) return file;
  throw Error(fmt::format("{} is {}, and {} is needed here", file.path(),
                          own ? model_noun(*own) : "for a task of a newer gatework",
                          model_noun(task)));
}

TaskKind task_of_model(const std::string& path) {
  return task_named(SafetensorsFile::peek(path, "task")).value_or(TaskKind::text);
}

void check_model_destination(const std::string& path) {
  SafetensorsFile::check_replaceable(path, format_name, "a model");
}

bool train_into_file(const std::string& path, TrainingOptions options, const PathLock* lock,
                     const Trainee& model) {
  options.checkpointing.path = checkpoint_path(path);
  const bool leads = options.ranks == nullptr || options.ranks->in_job().rank == 0;
  std::optional<PathLock> own_lock;
  if (leads) check_model_destination(path);
  if (leads && lock == nullptr) own_lock.emplace(path);
  const bool may_be_finished = leads && options.checkpointing.resume;
  if (as_first_rank_says(options.ranks, may_be_finished && is_finished(path, model))) {
    if (leads) model.load();
    return true;
  }
  std::optional<ReplacementFile> room;
  const bool has_files = leads && model.network_bytes > 0;
  if (has_files) room.emplace(path).reserve(model.network_bytes + 4096);
  model.train(options);
  room.reset();
  if (leads) model.save();
  std::error_code harmless;
  if (has_files) std::filesystem::remove(options.checkpointing.path, harmless);
  return false;
}

}  // namespace gatework
