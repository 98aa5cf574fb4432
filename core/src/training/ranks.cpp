#include "gatework/core/ranks.hpp"

#include <cstdlib>

#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include "gatework/kernels/devices.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/modules.hpp"

namespace gatework {

Ranks::Place launched_as() {
  const auto number_in = [](const char* text) -> int { return std::strtol(text, nullptr, 10); };
  // Open MPI's, MPICH's, and those of a step of Slurm's. A batch script has none of them.
  for (const auto& [rank, count] : {std::pair{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                    {"PMI_RANK", "PMI_SIZE"},
                                    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}) {
    const char* own = std::getenv(rank);
    const char* all = std::getenv(count);
    if (own != nullptr && all != nullptr) return {number_in(own), number_in(all)};
  }
  return {};
}

std::unique_ptr<Ranks> join_ranks() {
  const int count = launched_as().count;
  if (count < 2) return nullptr;
  const std::string path = find_module("libgatework_mpi.so");
  if (path.empty()) {
    throw Error(fmt::format(
        "this is one of {} processes, but gatework was built without MPI; install libopenmpi-dev "
        "and build it again, or start only one",
        count));
  }
  // Open MPI's own plug-ins need its symbols.
  void* entry = load_module(path, "gatework_join_mpi", true);
  std::unique_ptr<Ranks> ranks(reinterpret_cast<decltype(&gatework_join_mpi)>(entry)());
  if (ranks->in_job().count == count) return ranks;
  throw Error(fmt::format(
      "this is one of {} processes, but MPI finds {}; use the mpirun of the MPI that gatework was "
      "built with, or srun --mpi=pmix",
      count, ranks->in_job().count));
}

CoreShare share_cores(Ranks& ranks) {
  struct Seat {
    char machine[64] = {};
    cpu_set_t cores = {};
  } own;
  gethostname(own.machine, sizeof own.machine - 1);
  sched_getaffinity(0, sizeof own.cores, &own.cores);
  int sharers = 0;
  for (Seat& other : ranks.gather<Seat>({&own, 1})) {
    CPU_AND(&other.cores, &other.cores, &own.cores);
    if (std::string_view(other.machine) == own.machine && CPU_COUNT(&other.cores) > 0) ++sharers;
  }
  const bool is_chosen = std::getenv("OMP_NUM_THREADS") != nullptr;
  const int allowed = CPU_COUNT(&own.cores);  // a core may count twice
  return {std::max(default_threads() / (is_chosen ? 1 : std::max(sharers, 1)), 1),
          sharers == 1 && allowed <= 2 && allowed < sysconf(_SC_NPROCESSORS_ONLN)};
}

}  // namespace gatework
