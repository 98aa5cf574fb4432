#include "gatework/core/large_vector.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "gatework/kernels/devices.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

constexpr std::size_t smallest_counted = 64 << 10;

struct Ledger {
  std::mutex mutex;
  std::size_t on_heap = 0;
  std::set<void*> mapped;
};

// Never destroyed, so that it outlives every list.
Ledger& ledger() {
  static auto* const only = new Ledger;
  return *only;
}

std::size_t heap_budget() {
  const char* given = std::getenv("GATEWORK_HEAP_MIB");
  if (given != nullptr) return std::strtoull(given, nullptr, 10) << 20;
  // The rest is for the model, its batches and the threads' stacks.
  static const std::size_t usual = std::min<std::size_t>(256 << 20, host_memory_limit() / 8);
  return usual;
}

// Not every file system can make a file without a name.
int open_nameless(const std::string& folder) {
  const int descriptor = open(folder.c_str(), O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor >= 0) return descriptor;
  std::string path = folder + "/gatework-XXXXXX";
  const int named = mkostemp(path.data(), O_CLOEXEC);
  if (named >= 0) unlink(path.c_str());
  return named;
}

// The space is taken at once: a write through a mapping could only fail with a signal.
void* map_scratch_file(std::size_t bytes) {
  const char* given = std::getenv("TMPDIR");
  const std::string folder = given == nullptr || *given == 0 ? "/var/tmp" : given;
  const int descriptor = open_nameless(folder);
  int error = descriptor < 0 ? errno : posix_fallocate(descriptor, 0, static_cast<off_t>(bytes));
  void* data = nullptr;
  if (error == 0) data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (data == MAP_FAILED) error = errno;
  if (descriptor >= 0) close(descriptor);
  if (error == 0) return data;
  throw Error(fmt::format(
      "cannot make a scratch file of {} MiB in {}: {}; set TMPDIR to a folder with more room",
      (bytes >> 20) + 1, folder, std::strerror(error)));
}

}  // namespace

void* allocate_large(std::size_t bytes) {
  if (bytes < smallest_counted) return ::operator new(bytes);
  const std::scoped_lock lock(ledger().mutex);
  if (ledger().on_heap + bytes > heap_budget()) {
    return *ledger().mapped.insert(map_scratch_file(bytes)).first;
  }
  void* data = ::operator new(bytes);
  ledger().on_heap += bytes;
  return data;
}

void release_large(void* data, std::size_t bytes) noexcept {
  if (bytes < smallest_counted) return ::operator delete(data);
  const std::scoped_lock lock(ledger().mutex);
  if (ledger().mapped.erase(data) > 0) {
    munmap(data, bytes);
  } else {
    ::operator delete(data);
    ledger().on_heap -= bytes;
  }
}

}  // namespace gatework
