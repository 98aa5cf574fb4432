// The OpenMP threads that kernels run on.
#pragma once

#include <algorithm>
#include <cstdint>

#include <omp.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "cpu/caches.hpp"
#include "gatework/kernels/device_clock.hpp"

namespace gatework::GATEWORK_ISA {

// Gradients fade as they travel back through time, and many processors are a hundred times
// slower on denormal numbers. While this lives, its thread treats them as zero.
class FlushDenormals {
 public:
  FlushDenormals() : saved_(read()) { write(saved_ | flush_bits); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
  ~FlushDenormals() { write(saved_); }

 private:
#ifdef __x86_64__
  static constexpr std::uint64_t flush_bits = 0x8040;
  static std::uint64_t read() { return _mm_getcsr(); }
  static void write(std::uint64_t mode) { _mm_setcsr(mode); }
#else
  static constexpr std::uint64_t flush_bits = 1 << 24;
  static std::uint64_t read() {
    std::uint64_t mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void write(std::uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#endif
  std::uint64_t saved_;
};

// A result never depends on how many threads there are or on which took which task: tasks write
// separate outputs, and the thread count has no say in how a sum is divided.
struct ThreadPool {
  static constexpr Index worth_waking = 100'000;  // multiply-adds
  int threads = 1;

  // This pool, or one thread if waking the others would take longer than the multiply-adds.
  [[nodiscard]] ThreadPool sized_for(Index multiply_adds) const {
    return {multiply_adds < worth_waking ? 1 : threads};
  }

  // Calls work(thread, threads) on all threads at once. OpenMP may grant fewer than were asked.
  template <class Work>
  void parallel_region(Work work) const {
    if (threads == 1) {
      const FlushDenormals mode;
      return work(0, 1);
    }
    const double start = wants_thread_times() ? omp_get_wtime() : 0;
    double mean = 0;
    double slowest = 0;
#pragma omp parallel num_threads(threads)
    {
      const FlushDenormals mode;
      work(omp_get_thread_num(), omp_get_num_threads());
      if (start != 0) {
        const double seconds = omp_get_wtime() - start;
#pragma omp critical
        {
          mean += seconds / omp_get_num_threads();
          slowest = std::max(slowest, seconds);
        }
      }
    }
    if (start != 0) report_thread_times(mean, slowest);
  }

  // Calls work(task) for each task. A thread's first task is its own number, so that it
  // meets the same data from call to call; later ones go to whichever thread is free.
  template <class Work>
  void parallel_for(Index tasks, Work work) const {
    Index taken = 0;
    ThreadPool{tasks > 1 ? threads : 1}.parallel_region([&](int thread, int granted) {
      for (Index task = thread; task < tasks;) {
        work(task);
#pragma omp atomic capture
        task = taken++;
        task += granted;
      }
    });
  }

  // Calls work(row) for each row of a kernel that is bound by memory, not by arithmetic.
  template <class Work>
  void for_each_row(Index rows, Index floats, Work work) const {
    const ThreadPool pool = sized_for(8 * floats);
    // What fits the caches is split the same way every time, so that it stays in them.
    const Index each = pool.threads == 1 || floats < cached_rows_floats ? 1 : 8;
    const Index tasks = std::min<Index>(rows, each * pool.threads);
    pool.parallel_for(tasks, [&](Index task) {
      const Range part = Range{0, rows}.part(task, tasks);
      const Work own = work;  // so that what it holds can stay in registers
      for (Index row = part.begin; row < part.end; ++row) own(row);
    });
  }
};

}  // namespace gatework::GATEWORK_ISA
