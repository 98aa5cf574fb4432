#include "training_session.hpp"

#include <csignal>

#include <unistd.h>

namespace gatework::cli {
namespace {

// Every finished epoch is on disk already, so there is little to do but say so.
void explain_interruptions(const std::string& model, const PathLock& lock) {
  static std::string checkpoint;
  static std::string lock_path;
  checkpoint = checkpoint_path(model);
  lock_path = lock.lock_path();
  const auto explain = [](int signal) {
    const std::string_view line =
        access(checkpoint.c_str(), F_OK) == 0
            ? "\ngatework: interrupted; add --resume to go on from the last finished epoch\n"
            : "\ngatework: interrupted\n";
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), line.size());
    unlink(lock_path.c_str());
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  };
  for (const int signal : {SIGINT, SIGTERM}) {
    if (std::signal(signal, explain) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

// Each rank gets its share of its machine's cores, and its own card.
ComputeFlags as_one_of(Ranks& ranks, ComputeFlags compute, Console& console) {
  const CoreShare share = share_cores(ranks);
  if (compute.threads == 0) compute.threads = share.threads;
  compute.card = ranks.on_machine().rank;
  console.note(fmt::format("{} ranks; this one has {}", ranks.in_job().count,
                           counted(compute.threads, "thread")));
  if (share.is_bound_to_one_core) {
    console.warn(
        "each rank is bound to one core; to use them all, pass --bind-to none to mpirun, or "
        "--cpus-per-task to srun");
  }
  return compute;
}

}  // namespace

TrainingSession::TrainingSession(const Train& command)
    : command_(command), ranks_(join_ranks()), console(command.output, !leads()) {
  if (!leads()) return;
  check_model_destination(command.model);
  console.require_other_than_page(command.model);
  lock_ = std::make_unique<PathLock>(command.model);
  explain_interruptions(command.model, *lock_);
}

// Ranks must all compute alike, so if one of them has no GPU, none uses one.
Backend& TrainingSession::open(const std::function<double()>& operations) {
  ComputeFlags compute = ranks_ ? as_one_of(*ranks_, command_.compute, console) : command_.compute;
  backend_ = compute.open(operations);
  if (!ranks_) return *backend_;
  const Device own = backend_->device();
  if (std::ranges::contains(ranks_->gather<Device>({&own, 1}), Device::cpu) && own != Device::cpu) {
    console.warn("using the CPU, since another rank has no GPU that it can use");
    compute.device = Device::cpu;
    backend_ = compute.open();
  }
  return *backend_;
}

TrainingOptions TrainingSession::options(int epochs, TaskKind task) {
  return {console.observer(epochs, "", task), {.resume = command_.resume}, ranks_.get()};
}

void TrainingSession::note_saved(std::span<const EpochReport> history,
                                 const TrainingSettings& settings, bool was_finished) {
  if (was_finished) {
    return console.note(
        command_.model +
        " is finished already, with this data and these settings; there is nothing to resume");
  }
  const std::string kept = report::describe_kept_epoch(history, settings);
  console.note(fmt::format("saved {}{}{}", printable(command_.model),
                           kept.empty() ? "" : ", as it was ", kept));
}

bool TrainingSession::wants_report(bool was_finished) {
  if (console.wants_page() && was_finished)
    console.warn("nothing was trained, so no report is written");
  return console.wants_page() && !was_finished;
}

void TrainingSession::finish() {
  if (ranks_) ranks_->finish();
}

}  // namespace gatework::cli
