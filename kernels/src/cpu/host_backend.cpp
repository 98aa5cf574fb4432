#include "cpu/host_backend.hpp"

#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>
#include <sys/mman.h>

#include "gatework/kernels/devices.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {

HostBackend::HostBackend() : limit_(host_memory_limit()), group_sums_(*this) {}

HostBackend::~HostBackend() = default;

Device HostBackend::device() const { return Device::cpu; }

void HostBackend::mark(const char* /*name*/) { marks_.push_back(std::chrono::steady_clock::now()); }

std::vector<double> HostBackend::take_marks() {
  std::vector<double> seconds;
  seconds.reserve(marks_.size());
  for (const auto time : marks_) {
    seconds.push_back(std::chrono::duration<double>(time - marks_.front()).count());
  }
  marks_.clear();
  return seconds;
}

void* HostBackend::allocate(std::size_t bytes) {
  // Kernels hop between rows that lie far apart. Huge pages spare them most TLB misses. They
  // also spread weights evenly over the second-level cache, so even a part of one is worth having.
  constexpr std::size_t huge_page = 2 << 20;
  const bool large = bytes >= huge_page / 8;
  const std::size_t size = large ? std::max(bytes, huge_page) : bytes;
  void* data = nullptr;
  // Linux would promise more memory than it has, and kill the process when it is touched.
  if (bytes > limit_ - in_use_ || posix_memalign(&data, large ? huge_page : 64, size) != 0) {
    throw Error(fmt::format(
        "not enough memory for {} MiB more, with {} MiB of {} in use; lower the batch size, the "
        "token limit or the layers' sizes",
        bytes >> 20, in_use_ >> 20, limit_ >> 20));
  }
#ifdef MADV_HUGEPAGE
  if (large) madvise(data, size, MADV_HUGEPAGE);
#endif
  in_use_ += bytes;
  return data;
}

void HostBackend::release(void* data, std::size_t bytes) noexcept {
  std::free(data);
  in_use_ -= bytes;
}

void HostBackend::upload(const void* host, std::size_t bytes, void* device) {
  std::copy_n(static_cast<const char*>(host), bytes, static_cast<char*>(device));
}

void HostBackend::download(ConstMatrix device, Matrix host) { upload(device, host); }

void HostBackend::synchronise() {}  // operations are over when they return

void HostBackend::zero(Matrix matrix) {
  for (Index row = 0; row < matrix.rows; ++row) std::fill_n(matrix.row(row), matrix.columns, 0.0F);
}

void HostBackend::copy_all(std::span<const Copy> copies) {
  for (const auto& [from, to] : copies) copy(from, to);
}

void HostBackend::add_row_groups(ConstMatrix from, RowGroups groups, RowList rows, Matrix to) {
  const Matrix sums = group_sums_.reserve_matrix(rows.count, from.columns);
  sum_row_groups(from, groups, sums);
  if (rows.rows == nullptr) return add_scaled(sums, 1, to.row_range(0, rows.count));
  scatter_add_rows(sums, rows.rows, to);
}

void HostBackend::sum_squares(std::span<const SomeRows> parts, float* total) {
  *total = 0;
  for (const auto& [matrix, rows] : parts) add_squares(matrix, rows, total);
}

}  // namespace gatework
