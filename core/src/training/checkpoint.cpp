#include "training/checkpoint.hpp"

#include <filesystem>
#include <sstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "gatework/core/digest.hpp"
#include "gatework/core/safetensors.hpp"
#include "gatework/kernels/devices.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/wording.hpp"

namespace gatework {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Score, examples, loss, accuracy)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LayerUpdate, layer, gradient, update)

namespace {

using Json = nlohmann::json;

constexpr const char* format_name = "gatework " GATEWORK_VERSION " checkpoint";

std::string digest_of_data(const RunStart& start) {
  Digest digest;
  digest.add_examples(start.training);
  digest.add_examples(start.validation);
  return digest.hex();
}

std::string digest_of_rest(const RunStart& start) {
  // These bindings stop compiling when a setting is added, so that none is forgotten.
  const auto& [epochs, batch_size, adam, seed, decay, class_weights, averaging, max_batch_tokens,
               patience, min_steps, calibrate, min_gain, length_pool, batch_order, truncation] =
      start.settings;
  const auto& [rate, beta1, beta2, epsilon, after, all_rows, clip_norm, weight_decay] = adam;
  Digest digest;
  digest.add<char>(
      Json{epochs,   batch_size, seed,      decay,     class_weights, averaging,   max_batch_tokens,
           patience, min_steps,  calibrate, min_gain,  rate,          beta1,       beta2,
           epsilon,  after,      all_rows,  clip_norm, weight_decay,  length_pool, truncation}
          .dump());
  digest.add<float>(start.network.calibration().weights());
  digest.add<char>(std::string_view(typeid(start.loss).name()));
  if (batch_order) digest.add<std::int32_t>(batch_order(1));
  for (const LayerSummary& layer : start.network.summary()) {
    digest.add<char>(layer.name + layer.description);
  }
  for (const Parameter& parameter : start.network.parameters()) {
    digest.add<float>(parameter.values().download());
  }
  return digest.hex();
}

Json to_json(std::span<const EpochReport> history) {
  Json json = Json::array();
  for (const EpochReport& at : history) {
    json.push_back({at.epoch, at.training, at.positions, at.seconds,
                    at.validation ? Json(*at.validation) : Json(), at.vote_weights, at.layers,
                    at.is_mature});
  }
  return json;
}

std::vector<EpochReport> read_history(const std::string& json) {
  std::vector<EpochReport> history;
  for (const Json& at : Json::parse(json)) {
    history.push_back({at.at(0), at.at(1), at.at(2), at.at(3), {}, at.at(5), at.at(6), at.at(7)});
    if (!at.at(4).is_null()) history.back().validation = at.at(4).get<Score>();
  }
  return history;
}

// The first lines that differ.
std::string contrast(const std::string& before, const std::string& now) {
  std::istringstream old_lines(before);
  std::istringstream new_lines(now);
  std::string old_line;
  std::string new_line;
  while (old_line == new_line && (old_lines || new_lines)) {
    std::getline(old_lines, old_line);
    std::getline(new_lines, new_line);
  }
  const auto quoted = [](const std::string& line) {
    return Json(line).dump(-1, ' ', true, Json::error_handler_t::replace);
  };
  return fmt::format("it had {} where this one has {}", quoted(old_line), quoted(new_line));
}

}  // namespace

Checkpoint::Checkpoint(Checkpointing options, const RunStart& start,
                       const TrainingObserver& observer, DataParallel& replicas)
    : options_(std::move(options)), observer_(observer), replicas_(replicas) {
  const bool may_be_used = !options_.path.empty() && (start.settings.epochs > 1 || options_.resume);
  if (may_be_used || !replicas.is_alone()) {
    options_.settings +=
        fmt::format("\n{} kernels on {} in {}", name_of(start.network.schedule()),
                    name_of(start.network.backend().device()), name_of(start.network.precision()));
    data_ = digest_of_data(start);
    rest_ = digest_of_rest(start);
  }
  replicas.require_same(data_, "data");
  replicas.require_same(fmt::format("{}{}{}", options_.settings, rest_, options_.resume),
                        "settings, devices or starting weights");
  if (!replicas.leads()) options_ = {};

  std::error_code unreadable;
  const bool exists = std::filesystem::exists(options_.path, unreadable);
  if (exists && !options_.resume) {
    spare_path_ = options_.path + ".old";
    for (int number = 2; std::filesystem::exists(spare_path_, unreadable); ++number) {
      spare_path_ = fmt::format("{}.old{}", options_.path, number);
    }
    warn(
        fmt::format("{} is from an unfinished run, which {} would continue; this one starts "
                    "afresh, and keeps that as {} from the end of its first epoch",
                    options_.path, setting::resume.name(), spare_path_));
  }
  if (options_.resume && !exists) {
    warn(fmt::format("there is no {} to resume from, so training starts afresh", options_.path));
    options_.resume = false;
  }
}

std::vector<EpochReport> Checkpoint::restore(std::span<Tensor* const> state) {
  const std::string json = replicas_.broadcast(options_.resume ? read(state) : "");
  if (json.empty()) return {};
  for (Tensor* tensor : state) replicas_.broadcast(*tensor);
  std::vector<EpochReport> history = read_history(json);
  if (observer_.on_note) observer_.on_note(fmt::format("resuming after epoch {}", history.size()));
  return history;
}

std::string Checkpoint::read(std::span<Tensor* const> state) const {
  const SafetensorsFile file(options_.path,
                             advice("leave out {} to start afresh", {setting::resume.name()}));
  const auto require = [&](bool same, std::string_view difference) {
    if (same) return;
    throw Error(fmt::format(
        "cannot resume from {}, which is from {}; repeat the first command exactly, or leave out "
        "{} to start afresh",
        options_.path, difference, setting::resume.name()));
  };
  require(file.metadata("format") == format_name && file.has_checksum(),
          "another version or program");
  require(file.metadata("settings") == options_.settings,
          "a run with other settings: " + contrast(file.metadata("settings"), options_.settings));
  require(file.metadata("data") == data_, "a run on other data, or another split of it");
  require(file.metadata("rest") == rest_, "a run with other settings or starting weights");
  for (std::size_t at = 0; at < state.size(); ++at) file.load(std::to_string(at), *state[at]);
  return file.metadata("history");
}

void Checkpoint::save(std::span<const EpochReport> history, std::span<Tensor* const> state) try {
  if (options_.path.empty()) return;
  spare_other_run();
  SafetensorsWriter writer;
  writer.set_metadata("format", format_name);
  writer.set_metadata("settings", options_.settings);
  writer.set_metadata("data", data_);
  writer.set_metadata("rest", rest_);
  writer.set_metadata("history", to_json(history).dump());
  for (std::size_t at = 0; at < state.size(); ++at) writer.add(std::to_string(at), *state[at]);
  // Waiting for the disk guards only against a power cut, and can take longer than a short epoch.
  double seconds = 0;
  for (const EpochReport& epoch : history) seconds += epoch.seconds;
  writer.write(options_.path, seconds > 5);
} catch (const std::runtime_error& error) {
  warn(fmt::format("{}; training goes on, but epoch {} has no checkpoint", error.what(),
                   history.size()));
}

void Checkpoint::spare_other_run() {
  if (!spare_path_.empty()) std::filesystem::rename(options_.path, spare_path_);
  spare_path_.clear();
}

void Checkpoint::warn(const std::string& message) const {
  if (observer_.on_warning) observer_.on_warning(message);
}

}  // namespace gatework
