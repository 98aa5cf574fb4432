// Where a thread's time goes, by layer and by phase. Code marks its phases with Zones, which do
// nothing unless the thread has a Profiler.
#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "gatework/kernels/backend.hpp"

namespace gatework {

// What was done in a phase itself, and not in the zones within it.
struct Phase {
  std::string layer;  // empty for work that belongs to none
  std::string name;
  double seconds = 0;
  Index calls = 0;
  double operations = 0;  // floating-point, of its matrix products
  Index bytes = 0;        // by which the device's memory grew
  // Summed over its parallel regions: how long the threads worked on average, and the slowest.
  double mean_thread = 0;
  double slowest_thread = 0;

  [[nodiscard]] std::string title() const { return layer.empty() ? name : layer + ": " + name; }
  // The share of the threads' time that went on waiting for the slowest.
  [[nodiscard]] double imbalance() const {
    return slowest_thread > 0 ? 1 - mean_thread / slowest_thread : 0;
  }
};

struct Profile {
  struct Slice {
    Index phase;
    double start;
    double seconds;
  };

  std::vector<Phase> phases;    // as first met
  std::vector<Slice> timeline;  // by the device's clock
  double wall_seconds = 0;      // by the host's, with whatever was in no zone
};

// Profiles the thread that makes it, until `finish`. No zone may be open at either time.
class Profiler {
 public:
  explicit Profiler(Backend& backend);
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;
  ~Profiler();

  Profile finish();

  // For the kernels. Without a profiler, or outside any zone, there is no current phase.
  static Phase* current_phase();

 private:
  friend class Zone;

  Index find_phase(std::string_view layer, std::string_view name);
  void switch_to(Index phase);

  Backend& backend_;
  Profile profile_;
  std::vector<std::string> titles_;
  std::vector<Index> marked_;  // the phase that follows each mark; -1 for none
  std::chrono::steady_clock::time_point start_;
};

// A phase, for as long as it lives. One that names no layer belongs to that of the zone around it.
class Zone {
 public:
  explicit Zone(std::string_view name, double operations = 0, std::string_view layer = {});
  Zone(const Zone&) = delete;
  Zone& operator=(const Zone&) = delete;
  ~Zone();

 private:
  Index outer_ = -1;
};

// Of a product that has `rows` rows on one side and these weights on the other.
inline double product_operations(Index rows, ConstMatrix weights) {
  return 2.0 * rows * weights.rows * weights.columns;
}

}  // namespace gatework
