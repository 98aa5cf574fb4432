// What the operating system lets this process use.
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <limits>

#include <omp.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include "gatework/kernels/devices.hpp"

namespace gatework {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

// A child of fork() has none of its parent's OpenMP threads, but GCC's runtime would wait for them
// for ever. So they end before the fork, and each process starts new ones when it needs them.
[[gnu::constructor]] void end_threads_before_each_fork() {
  pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
}

// What follows `separator` on the first line of a file that starts with `key`.
std::string find_entry(const char* path, std::string_view key, std::string_view separator) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const std::size_t at = line.find(separator);
    if (line.starts_with(key) && at != std::string::npos) return line.substr(at + separator.size());
  }
  return {};
}

// A control group's file holds an amount, and for CPU time the period that it is granted over.
double read_limit(const std::filesystem::path& path) {
  std::ifstream file(path);
  double amount = 0;
  double period = 0;
  if (!(file >> amount) || amount <= 0) return unlimited;
  return file >> period ? amount / period : amount;
}

// The tightest limit on this process's control group (version 2) and the groups above it.
double group_limit(const char* name) {
  double limit = unlimited;
  for (std::filesystem::path group = find_entry("/proc/self/cgroup", "0::", "::");;
       group = group.parent_path()) {
    limit = std::min(limit, read_limit("/sys/fs/cgroup" / group.relative_path() / name));
    if (!group.has_relative_path()) return limit;
  }
}

// As `ulimit` sets it.
double process_limit(int resource) {
  rlimit limit = {};
  const bool is_set = getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  return is_set ? static_cast<double>(limit.rlim_cur) : unlimited;
}

}  // namespace

std::string processor_name() {
  const std::string name = find_entry("/proc/cpuinfo", "model name", ": ");
  return name.empty() ? "unknown" : name;
}

int default_threads() {
  double cores = std::min<double>(omp_get_max_threads(), group_limit("cpu.max"));
  const double version1_quota = read_limit("/sys/fs/cgroup/cpu/cpu.cfs_quota_us");
  if (version1_quota != unlimited) {
    cores = std::min(cores, version1_quota / read_limit("/sys/fs/cgroup/cpu/cpu.cfs_period_us"));
  }
  return std::clamp(static_cast<int>(std::ceil(cores)), 1, max_threads);
}

std::size_t host_memory_limit() {
  const double installed = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return std::min({installed, group_limit("memory.max"),
                   read_limit("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
                   process_limit(RLIMIT_DATA), process_limit(RLIMIT_AS)});
}

}  // namespace gatework
