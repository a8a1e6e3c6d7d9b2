#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include <gpuarray/core.hpp>

namespace ga = gpuarray;

namespace bench {

inline constexpr bool on_gpu = std::string_view(ga::backend_name()) == "cuda";

/// The side of the large square arrays, and their size.
inline constexpr std::int64_t side = on_gpu ? 16384 : 4096;
inline constexpr std::int64_t large = side * side;

/// The ratio to the baseline that a job should stay under. Most share one target on the CPU.
constexpr double target(double for_gpu, double for_cpu = 1.15) {
  return on_gpu ? for_gpu : for_cpu;
}

/// For jobs whose baseline means nothing on the CPU, where 0 stands for no target.
constexpr double gpu_only_target(double for_gpu) { return on_gpu ? for_gpu : 0; }

/// SplitMix64's output function.
GPUARRAY_FN inline std::uint64_t scramble(std::uint64_t x) {
  x *= 0x9e3779b97f4a7c15U;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
  return (x ^ x >> 27) * 0x94d049bb133111ebU;
}

/// Values spread evenly over [0, 1), different on every call.
ga::device_array<float> random(const ga::dims& shape);

/// Throws unless `result` is within `tolerance` of `expected`, relative to its largest value.
void expect_close(const ga::device_view<const float>& result,
                  const ga::device_view<const float>& expected, double tolerance = 1e-5);

/// Times `ours` and `baseline` in alternating batches, so that drifting clocks affect both alike.
/// A batch is the wall time of back-to-back calls and one wait. The median of seven counts.
/// `baseline_scale` multiplies the baseline's time, where that stands for more or less work.
void compare(benchmark::State& state, double target, const std::function<void()>& ours,
             const std::function<void()>& baseline, double baseline_scale = 1);

/// Takes the place of `compare` for a job that cannot run, and says why in the table.
void skip(benchmark::State& state, const char* reason);

/// Gives a benchmark the settings that `compare` needs.
void configure(benchmark::internal::Benchmark* job);

}  // namespace bench

/// Defines a job. Its body sets up, checks the result, and calls `bench::compare(state, ...)`.
#define JOB(name)                                              \
  void name##_job(benchmark::State& state);                    \
  BENCHMARK(name##_job)->Name(#name)->Apply(bench::configure); \
  void name##_job(benchmark::State& state)
