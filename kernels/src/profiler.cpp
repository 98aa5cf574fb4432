#include "gatework/kernels/profiler.hpp"

#include <algorithm>
#include <utility>

#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

thread_local Profiler* active = nullptr;

}  // namespace

Profiler::Profiler(Backend& backend) : backend_(backend) {
  if (active != nullptr) throw Error("this thread is being profiled already");
  backend.synchronise();
  backend.take_marks();
  start_ = std::chrono::steady_clock::now();
  switch_to(-1);
  active = this;
}

Profiler::~Profiler() {
  if (active == this) active = nullptr;
}

Profile Profiler::finish() {
  active = nullptr;
  switch_to(-1);
  backend_.synchronise();
  profile_.wall_seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  const std::vector<double> times = backend_.take_marks();
  for (std::size_t at = 0; at + 1 < marked_.size(); ++at) {
    if (marked_[at] < 0) continue;
    profile_.timeline.push_back({marked_[at], times[at], times[at + 1] - times[at]});
    profile_.phases[marked_[at]].seconds += times[at + 1] - times[at];
  }
  return std::move(profile_);
}

Phase* Profiler::current_phase() {
  if (active == nullptr || active->marked_.back() < 0) return nullptr;
  return &active->profile_.phases[active->marked_.back()];
}

Index Profiler::find_phase(std::string_view layer, std::string_view name) {
  std::vector<Phase>& phases = profile_.phases;
  const auto matches = [&](const Phase& any) { return any.name == name && any.layer == layer; };
  const Index found = std::ranges::find_if(phases, matches) - phases.begin();
  if (found == std::ssize(phases)) {
    phases.push_back({.layer = std::string(layer), .name = std::string(name)});
    titles_.push_back(phases.back().title());
  }
  return found;
}

void Profiler::switch_to(Index phase) {
  backend_.mark(phase < 0 ? nullptr : titles_[phase].c_str());
  marked_.push_back(phase);
}

Zone::Zone(std::string_view name, double operations, std::string_view layer) {
  if (active == nullptr) return;
  outer_ = active->marked_.back();
  if (layer.empty() && outer_ >= 0) layer = active->profile_.phases[outer_].layer;
  const Index own = active->find_phase(layer, name);
  ++active->profile_.phases[own].calls;
  active->profile_.phases[own].operations += operations;
  active->switch_to(own);
}

Zone::~Zone() {
  if (active != nullptr) active->switch_to(outer_);
}

bool wants_thread_times() { return Profiler::current_phase() != nullptr; }

void report_thread_times(double mean, double slowest) {
  Profiler::current_phase()->mean_thread += mean;
  Profiler::current_phase()->slowest_thread += slowest;
}

}  // namespace gatework
