// What `gatework train` does around any task's training: the ranks, the lock on the model, the
// device and the messages.
#pragma once

#include <fmt/core.h>

#include "console.hpp"
#include "gatework/io/printable.hpp"
#include "report/sentences.hpp"

namespace gatework::cli {

class TrainingSession {
  // These come before the console, which only the first rank uses.
  const Train& command_;
  std::unique_ptr<Ranks> ranks_;

 public:
  // Throws if the model or the page could not be written, so that no work is wasted.
  explicit TrainingSession(const Train& command);

  [[nodiscard]] bool has_ranks() const { return ranks_ != nullptr; }
  [[nodiscard]] bool leads() const { return !ranks_ || ranks_->in_job().rank == 0; }
  [[nodiscard]] const PathLock* lock() const { return lock_.get(); }
  // `operations` is as in DeviceChoice. The Backend lasts as long as the session.
  Backend& open(const std::function<double()>& operations);
  TrainingOptions options(int epochs, TaskKind task);
  void note_saved(std::span<const EpochReport> history, const TrainingSettings& settings,
                  bool was_finished);
  // Warns if there is to be none though one was asked for.
  bool wants_report(bool was_finished);
  void finish();

  // Trains and saves a NetworkModel. On the first rank
  // it then calls show(model, history), where no epochs mean that it was finished already.
  template <class Model>
  void run(const auto& data, const auto& show) {
    const TrainingSettings& settings = data.recipe.training;
    Model model(data, open([&] { return Model::training_operations(data); }));
    console.note(fmt::format("recipe {}: {}", printable(data.recipe.name),
                             report::describe(model.network(), model.network().precision())));
    const std::vector<EpochReport> history =
        model.train_and_save(data, command_.model, options(settings.epochs, Model::task), lock());
    if (leads()) {
      note_saved(history, settings, history.empty());
      show(model, history);
    }
    finish();
  }

  Console console;

 private:
  std::unique_ptr<PathLock> lock_;
  std::unique_ptr<Backend> backend_;
};

}  // namespace gatework::cli
