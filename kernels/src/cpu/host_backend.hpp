// The part of the CPU back end that is the same for every instruction set: its memory, and the
// operations that are made of others.
#pragma once

#include <chrono>

#include "gatework/kernels/backend.hpp"

namespace gatework {

class HostBackend : public Backend {
 public:
  HostBackend();
  ~HostBackend() override;

  [[nodiscard]] Device device() const final;
  void mark(const char* name) final;
  std::vector<double> take_marks() final;
  void* allocate(std::size_t bytes) final;
  void release(void* data, std::size_t bytes) noexcept final;
  void upload(const void* host, std::size_t bytes, void* device) final;
  using Backend::upload;
  void download(ConstMatrix device, Matrix host) final;
  void synchronise() final;
  void zero(Matrix matrix) final;
  void copy_all(std::span<const Copy> copies) final;
  void add_row_groups(ConstMatrix from, RowGroups groups, RowList rows, Matrix to) final;
  void sum_squares(std::span<const SomeRows> parts, float* total) final;

 private:
  std::size_t limit_;
  std::size_t in_use_ = 0;
  std::vector<std::chrono::steady_clock::time_point> marks_;
  Buffer group_sums_;
};

// The caller owns the result. A smart pointer here would be compiled for each instruction set.
using MakeCpuBackend = Backend*(Schedule schedule, int threads);

}  // namespace gatework
