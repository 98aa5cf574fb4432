// The commands of the `gatework` program. arguments.cpp fills these structs from the command
// line, and each command has a file of its own.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "gatework/core/device_check.hpp"
#include "gatework/nlp/language_model.hpp"
#include "gatework/nlp/stop_words.hpp"
#include "gatework/nlp/training_data.hpp"
#include "gatework/nlp/workload.hpp"
#include "report/text_table.hpp"

namespace gatework::cli {

using report::counted;
using report::grouped;
using report::percent;
using report::TextTable;

struct OutputFlags {
  bool json = false;
  bool quiet = false;
  std::string page;          // where to write one, if anywhere
  std::string command_line;  // as it could be typed again
};

struct ComputeFlags {
  std::optional<Device> device;  // none for auto
  std::optional<Schedule> schedule;
  std::optional<Precision> precision;  // none for the recipe's
  int threads = 0;
  bool tf32 = false;
  int card = 0;

  [[nodiscard]] BackendSettings settings(Device on, Schedule kernels) const {
    return {.device = on,
            .schedule = kernels,
            .precision = precision,
            .threads = threads,
            .tf32 = tf32,
            .card = card};
  }
  // `operations` is as in DeviceChoice.
  [[nodiscard]] std::unique_ptr<Backend> open(std::function<double()> operations = {}) const {
    return open_backend(device, settings(Device::cpu, schedule.value_or(Schedule::fused)),
                        {std::move(operations)});
  }
};

struct RecipeFlags {
  std::string name = "default";
  std::vector<std::string> changes;  // as KEY=VALUE
  std::vector<std::string> drop_lists;
  std::string encoder;

  // With those that the other flags stand for.
  [[nodiscard]] std::vector<std::string> all_changes() const {
    std::vector<std::string> all = changes;
    for (const std::string& path : drop_lists) {
      for (const std::string& word : read_stop_words(path))
        all.emplace_back("text.drop_words=").append(word);
    }
    if (!encoder.empty()) all.emplace_back("encoder.name=").append(encoder);
    return all;
  }
  [[nodiscard]] Recipe load() const {
    if (!encoder.empty() && load_recipe(name).find<EncoderRules>() == nullptr) {
      throw Error(
          "--encoder needs a recipe that has one; add --recipe encoder-forest or --recipe "
          "bert-head");
    }
    return load_recipe(name, all_changes());
  }
};

struct Train {
  DataSources data;
  std::string model;
  RecipeFlags recipe;
  // From --target and the like, each of which stands for the recipe's key of its name.
  std::vector<std::pair<std::string, std::string>> series_keys;
  bool resume = false;
  ComputeFlags compute;
  OutputFlags output;

  // Those keys as changes to the recipe. Throws if a flag is for another task.
  [[nodiscard]] std::vector<std::string> series_changes(TaskKind task) const;
};

struct Compare {
  DataSources data;
  std::string model;
  std::vector<std::string> recipes;
  RecipeFlags recipe;  // but for its name
  ComputeFlags compute;
  OutputFlags output;
};

struct Profile {
  DataSources data;
  RecipeFlags recipe;
  Index tokens = 150'000;
  std::string trace;
  ComputeFlags compute;
  OutputFlags output;
};

struct Explore {
  std::vector<std::string> data;
  ReadOptions read;
  RecipeFlags recipe;
  int threads = 0;
  OutputFlags output;
};

// What the commands that load a model have in common.
struct ModelRun {
  std::string model;
  std::string encoder;
  ComputeFlags compute;
  OutputFlags output;

  // For a model that is to read these. With none, it has only one text, which the CPU answers long
  // before a GPU has started.
  [[nodiscard]] std::unique_ptr<Backend> open_for(std::span<const std::string> sources) const {
    return compute.open(
        [&] { return sources.empty() ? 0 : prediction_operations(model, bytes_in(sources)); });
  }
};

struct Eval : ModelRun {
  std::vector<std::string> data;
  ReadOptions read;
};

// On data, or on one example.
struct TextRun : ModelRun {
  std::vector<std::string> data;
  ReadOptions read;
  std::vector<std::string> inputs;

  [[nodiscard]] std::unique_ptr<Backend> open() const { return open_for(data); }
};

struct Predict : TextRun {
  bool explain = false;
};

struct Inspect : TextRun {};

struct Generate : ModelRun {
  std::string input;
  Sampling sampling;
  std::optional<std::uint32_t> seed;  // none for a new one
};

struct Serve : ModelRun {
  std::string host = "127.0.0.1";
  int port = 8080;
};

struct Export {
  std::string model;
  std::string destination;
  OutputFlags output;
};

struct Bench {
  std::vector<int> batches;
  std::vector<int> steps;
  std::vector<int> hidden;
  std::vector<std::vector<int>> lengths;
  std::vector<std::string> cells = {"lstm"};
  double seconds = 0.1;
  std::string other_machine;  // a file of its results, or none
  ComputeFlags compute;
  OutputFlags output;
};

struct Info {
  std::optional<std::string> model;
  std::string encoder;
  OutputFlags output;
};

struct Recipes {
  std::optional<std::string> name;
};

void run(const Train& command);
void run(const Eval& command);
void run(const Predict& command);
void run(const Generate& command);
void run(const Explore& command);
void run(const Compare& command);
void run(const Inspect& command);
void run(const Profile& command);
void run(const Serve& command);
void run(const Export& command);
void run(const Bench& command);
void run(const Info& command);
void run(const Recipes& command);

// The exit status of a call that is over once parsed: 0 after --help, 2 if it was wrong.
struct Finished {
  int status;
};

using Command = std::variant<Finished, Train, Eval, Predict, Generate, Explore, Compare, Inspect,
                             Profile, Bench, Serve, Export, Info, Recipes>;

Command parse_arguments(int count, const char* const* arguments);

}  // namespace gatework::cli
