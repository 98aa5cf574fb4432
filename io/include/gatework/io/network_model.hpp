// The recipe and the model of a task that is one network with one table of rules of its own.
//
// `Rules` has a `task`, which also names its table, and `keys()`.
#pragma once

#include <memory>

#include "gatework/core/digest.hpp"
#include "gatework/core/operations.hpp"
#include "gatework/io/model_file.hpp"
#include "gatework/io/reading.hpp"
#include "gatework/io/recipes.hpp"
#include "gatework/kernels/devices.hpp"

namespace gatework {

struct NetworkRecipe : RecipeBase {
  Layers layers;

  // Its layers on that input, and then a dense one with that many outputs.
  [[nodiscard]] std::unique_ptr<Network> build(Input input, Index outputs, Backend& backend) const;

 protected:
  // `own` are the keys of the task's table.
  void read(const RecipeFile& file, TaskKind task, const std::vector<Key>& own);
  void change(std::span<const std::string> changes, TaskKind task, const std::vector<Key>& own);
  std::string format(TaskKind task, const std::vector<Key>& own);

 private:
  std::vector<Section> sections(TaskKind task, const std::vector<Key>& own);
};

template <class Rules>
struct TaskRecipe : NetworkRecipe {
  Rules rules;

  // `origin` is for messages.
  static TaskRecipe parse(std::string_view toml, const std::string& origin) {
    TaskRecipe recipe;
    recipe.read(RecipeFile(toml, origin), Rules::task, recipe.rules.keys());
    return recipe;
  }
  // A built-in recipe or a file. Each change has the form KEY=VALUE, as in "lstm1.hidden=64".
  static TaskRecipe load(const std::string& name_or_path,
                         std::span<const std::string> changes = {}) {
    const RecipeSource source = find_recipe(name_or_path);
    TaskRecipe recipe = parse(source.toml, name_or_path);
    if (recipe.name.empty()) recipe.name = source.name;
    recipe.change(changes, Rules::task, recipe.rules.keys());
    return recipe;
  }
  // With every key.
  [[nodiscard]] std::string toml() const {
    TaskRecipe copy = *this;
    return copy.format(Rules::task, copy.rules.keys());
  }
  // So that the recipe records what was held out.
  void take_fractions(const DataSources& sources) {
    valid_fraction = sources.valid_fraction.value_or(valid_fraction);
    test_fraction = sources.test_fraction.value_or(test_fraction);
  }
};

// The base of such a task's model, which adds
//
//   Model(const Data& data, Backend& backend);             with its starting weights
//   Model(const SafetensorsFile& file, Backend& backend);
//   std::vector<EpochReport> learn(const Data& data, const TrainingOptions& options);
//   void write(SafetensorsWriter& writer) const;           all but the network and the recipe
//
// Its `Data` has the `recipe`, `add_to(Digest&)`, and the `positions()` of an epoch. The Backend
// must outlive the model.
template <class Model, class Rules>
class NetworkModel {
 public:
  using Recipe = TaskRecipe<Rules>;
  static constexpr TaskKind task = Rules::task;

  static Model load(const std::string& path, Backend& backend) {
    return Model(open_model(path, task), backend);
  }
  // A failure leaves what was at `path` as it was.
  void save(const std::string& path) const {
    check_model_destination(path);
    contents().write(path);
  }

  // As DeviceChoice takes them.
  static double training_operations(const auto& data) {
    const auto host = make_backend({.threads = 1});
    return likely_passes(data.recipe.training) * data.positions() *
           operations_per_position(Model(data, *host).network());
  }
  // `data` must be what the model was made from.
  std::vector<EpochReport> train(const auto& data, const TrainingOptions& options = {}) {
    fingerprint_ = fingerprint_of(data);
    return static_cast<Model&>(*this).learn(data, options);
  }
  // As `train_into_file` describes. It gives no epochs if it becomes a finished model.
  std::vector<EpochReport> train_and_save(const auto& data, const std::string& path,
                                          TrainingOptions options = {},
                                          const PathLock* lock = nullptr) {
    options.checkpointing.settings = recipe_.toml();
    std::vector<EpochReport> history;
    train_into_file(
        path, std::move(options), lock,
        {.network_bytes = contents().size(),
         .fingerprint = [&] { return fingerprint_of(data); },
         .train = [&](const TrainingOptions& all) { history = train(data, all); },
         .save = [&] { save(path); },
         .load = [&] { static_cast<Model&>(*this) = load(path, network_->backend()); }});
    return history;
  }

  [[nodiscard]] const Recipe& recipe() const { return recipe_; }
  [[nodiscard]] Network& network() { return *network_; }
  [[nodiscard]] const Network& network() const { return *network_; }

 private:
  friend Model;

  explicit NetworkModel(Recipe recipe) : recipe_(std::move(recipe)) {}
  explicit NetworkModel(const SafetensorsFile& file)
      : recipe_(Recipe::parse(file.metadata("recipe"), file.path() + "'s recipe")),
        fingerprint_(file.metadata("fingerprint")) {}

  [[nodiscard]] SafetensorsWriter contents() const {
    SafetensorsWriter writer;
    mark_as_model(writer, task, fingerprint_);
    writer.set_metadata("recipe", recipe_.toml());
    network_->write(writer);
    static_cast<const Model&>(*this).write(writer);
    return writer;
  }
  [[nodiscard]] std::string fingerprint_of(const auto& data) const {
    Digest digest;
    digest.add<char>(recipe_.toml());
    data.add_to(digest);
    return digest.hex();
  }

  Recipe recipe_;
  std::unique_ptr<Network> network_;
  std::string fingerprint_;
};

}  // namespace gatework
