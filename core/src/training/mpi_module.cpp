// Ranks on MPI. It is a module of its own, so that no other run pays for loading MPI.
// MPI's own error handler ends the whole job, so no status is checked here.
#include <climits>
#include <numeric>

#include <mpi.h>

#include "gatework/core/ranks.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

Ranks::Place place_in(MPI_Comm group) {
  Ranks::Place place;
  MPI_Comm_rank(group, &place.rank);
  MPI_Comm_size(group, &place.count);
  return place;
}

int within_limit(std::size_t count) {
  if (count <= INT_MAX) return static_cast<int>(count);
  throw Error("the ranks would exchange over 2 GiB at once; lower the batch or the layers' sizes");
}

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    in_job_ = place_in(MPI_COMM_WORLD);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    on_machine_ = place_in(machine);
    MPI_Comm_free(&machine);
  }

  [[nodiscard]] Place in_job() const override { return in_job_; }
  [[nodiscard]] Place on_machine() const override { return on_machine_; }

  void sum(std::span<float> values) override {
    MPI_Allreduce(MPI_IN_PLACE, values.data(), within_limit(values.size()), MPI_FLOAT, MPI_SUM,
                  MPI_COMM_WORLD);
  }

  std::span<const std::byte> gather_bytes(std::span<const std::byte> own) override {
    const int size = within_limit(own.size());
    std::vector<int> sizes(in_job_.count);
    MPI_Allgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, MPI_COMM_WORLD);
    const std::size_t total = within_limit(std::accumulate(sizes.begin(), sizes.end(), 0UL));
    if (gathered_.size() < total) gathered_.resize(total);
    std::vector<int> starts(sizes.size());
    std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
    MPI_Allgatherv(own.data(), size, MPI_BYTE, gathered_.data(), sizes.data(), starts.data(),
                   MPI_BYTE, MPI_COMM_WORLD);
    return std::span(gathered_).first(total);
  }

  void finish() override { MPI_Finalize(); }

 private:
  Place in_job_;
  Place on_machine_;
  std::vector<std::byte> gathered_;
};

}  // namespace
}  // namespace gatework

gatework::Ranks* gatework_join_mpi() { return new gatework::MpiRanks; }
