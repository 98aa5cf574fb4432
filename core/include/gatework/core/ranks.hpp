// Processes that train one network together, each on its share of every batch.
#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

namespace gatework {

// Every rank must make the same calls in the same order.
class Ranks {
 public:
  struct Place {
    int rank = 0;
    int count = 1;
  };

  virtual ~Ranks() = default;

  [[nodiscard]] virtual Place in_job() const = 0;
  [[nodiscard]] virtual Place on_machine() const = 0;

  // Each value becomes the sum of all the ranks'.
  virtual void sum(std::span<float> values) = 0;
  // Every rank's list, end to end in their order. They may differ in size.
  template <class T>
  std::vector<T> gather(std::span<const T> own) {
    const std::span<const std::byte> bytes = gather_bytes(std::as_bytes(own));
    std::vector<T> all(bytes.size() / sizeof(T));
    if (!bytes.empty()) std::memcpy(static_cast<void*>(all.data()), bytes.data(), bytes.size());
    return all;
  }
  // The result lasts until the next call.
  virtual std::span<const std::byte> gather_bytes(std::span<const std::byte> own) = 0;

  // To be called once all has gone well. A process that ends without it takes the job down, so that
  // no other waits for ever.
  virtual void finish() = 0;
};

// The rank and the count that mpirun or srun has given this process in its environment.
Ranks::Place launched_as();
// None unless it is one of several. Throws if gatework was built without MPI.
std::unique_ptr<Ranks> join_ranks();

struct CoreShare {
  int threads = 1;
  bool is_bound_to_one_core = false;  // on a machine that has more
};

// Ranks that may run on the same cores divide them. Every rank must call this.
CoreShare share_cores(Ranks& ranks);

}  // namespace gatework

// What the MPI module offers. The caller owns the result.
extern "C" [[gnu::visibility("default")]] gatework::Ranks* gatework_join_mpi();
