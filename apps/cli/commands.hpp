// The commands of the `gatework` program. arguments.cpp fills these structs from the command
// line, and each command has a file of its own.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "gatework/core/device_check.hpp"
#include "gatework/nlp/stop_words.hpp"
#include "gatework/nlp/training_data.hpp"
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
  int threads = 0;
  bool tf32 = false;

  [[nodiscard]] BackendSettings settings(Device on, Schedule kernels) const {
    return {.device = on, .schedule = kernels, .threads = threads, .tf32 = tf32};
  }
  [[nodiscard]] std::unique_ptr<Backend> open() const {
    return open_backend(device, settings(Device::cpu, schedule.value_or(Schedule::fused)));
  }
};

struct RecipeFlags {
  std::string name = "default";
  std::vector<std::string> changes;  // as KEY=VALUE
  std::vector<std::string> drop_lists;

  [[nodiscard]] Recipe load() const {
    Recipe recipe = load_recipe(name, changes);
    for (const std::string& path : drop_lists) {
      for (std::string& word : read_stop_words(path))
        recipe.text.drop_words.push_back(std::move(word));
    }
    return recipe;
  }
};

struct Train {
  DataSources data;
  std::string model;
  RecipeFlags recipe;
  bool resume = false;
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

// What `eval` and `predict` have in common.
struct ModelRun {
  std::string model;
  std::vector<std::string> data;
  ReadOptions read;
  ComputeFlags compute;
  OutputFlags output;
};

struct Eval : ModelRun {};

struct Predict : ModelRun {
  std::vector<std::string> inputs;
};

struct Bench {
  std::vector<int> batches;
  std::vector<int> steps;
  std::vector<int> hidden;
  std::vector<std::vector<int>> lengths;
  double seconds = 0.1;
  ComputeFlags compute;
  OutputFlags output;
};

struct Info {
  std::optional<std::string> model;
  OutputFlags output;
};

struct Recipes {
  std::optional<std::string> name;
};

void run(const Train& command);
void run(const Eval& command);
void run(const Predict& command);
void run(const Explore& command);
void run(const Bench& command);
void run(const Info& command);
void run(const Recipes& command);

// The exit status of a call that is over once parsed: 0 after --help, 2 if it was wrong.
struct Finished {
  int status;
};

using Command = std::variant<Finished, Train, Eval, Predict, Explore, Bench, Info, Recipes>;

Command parse_arguments(int count, const char* const* arguments);

}  // namespace gatework::cli
