#include <algorithm>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <gpuarray.hpp>

#include "algorithm_baselines.hpp"
#include "baselines.hpp"
#include "harness.hpp"

namespace {

using bench::gpu_only_target, bench::large;
using ga::slice;
using floats = ga::device_array<float>;

/// Also fails if `ours` takes more scratch memory than CUB, beyond what counting a mask needs.
void compare_with_cub(benchmark::State& state, const std::function<void()>& ours,
                      const std::function<void()>& bare) {
  bare();
  const std::int64_t scratch = ga::profile(ours).temporary_bytes();
  const std::int64_t counting = 64 << 10;
  if (bench::on_gpu && scratch > baseline::last_scratch_bytes() + counting) {
    throw std::runtime_error("it took " + std::to_string(scratch) + " bytes of scratch, and CUB " +
                             std::to_string(baseline::last_scratch_bytes()));
  }
  bench::compare(state, gpu_only_target(1.05), ours, bare);
}

JOB(sort) {
  const floats a = bench::random(large);
  floats result = ga::sort(a);
  auto expected = ga::empty_like(a);
  const auto bare = [&] { baseline::sort(expected.data(), a.data(), large); };
  bare();
  bench::expect_close(result, expected, 0);
  compare_with_cub(state, [&] { result = ga::sort(a); }, bare);
}

/// Narrow types have no atomic addition of their own. The baseline is the same call on floats.
JOB(add_at_one_short) {
  const auto indices = ga::zeros<int>(1 << 20);
  auto narrow = ga::zeros<std::int16_t>(1);
  auto wide = ga::zeros<float>(1);
  ga::add_at(narrow, indices(slice(20000)), 1);
  ga::add_at(wide, indices(slice(20000)), 1);
  bench::expect_close(narrow.astype<float>(), wide, 0);
  bench::compare(
      state, 0, [&] { ga::add_at(narrow, indices, 1); }, [&] { ga::add_at(wide, indices, 1); });
}

JOB(cumsum) {
  const floats a = bench::random(large) - 0.5F;
  floats result = ga::cumsum(a);
  auto expected = ga::empty_like(a);
  const auto bare = [&] { baseline::cumsum(expected.data(), a.data(), large); };
  bare();
  bench::expect_close(result, expected, 1e-3);
  compare_with_cub(state, [&] { result = ga::cumsum(a); }, bare);
}

JOB(extract) {
  const floats a = bench::random(large);
  const ga::device_array<bool> mask = a < 0.5F;
  floats result = ga::extract(mask, a);
  auto expected = ga::empty_like(a);
  const auto bare = [&] {
    return baseline::extract(expected.data(), mask.data(), a.data(), large);
  };
  bench::expect_close(result, expected(slice(bare())), 0);
  compare_with_cub(state, [&] { result = ga::extract(mask, a); }, bare);
}

JOB(histogram) {
  constexpr int bins = 256;
  const floats a = bench::random(large);
  auto result = ga::histogram(a, bins, 0, 1);
  auto expected = ga::empty<unsigned>(bins);
  const auto bare = [&] { baseline::histogram(expected.data(), bins, a.data(), large); };
  bare();
  bench::expect_close(result.astype<float>(), expected.astype<float>(), 0);
  compare_with_cub(state, [&] { result = ga::histogram(a, bins, 0, 1); }, bare);
}

/// Times `ours(a, axis)` beside a copy, after checking its first and last lines against `on_host`.
template <class Ours, class OnHost>
void compare_along_axis(benchmark::State& state, Ours ours, OnHost on_host) {
  const std::int64_t cols = state.range(0);
  const std::int64_t axis = state.range(1);
  const floats a = bench::random({large / cols, cols});
  auto result = ours(a, axis);
  for (const int i : {0, -1}) {
    std::vector<float> expected = ga::swapaxes(a, axis, 1)(i).to_host();
    on_host(expected);
    const auto line = ga::swapaxes(result, axis, 1)(i);
    bench::expect_close(line.template astype<float>(), floats(expected), 1e-4);
  }
  auto copy = ga::empty_like(a);
  bench::compare(
      state, 0, [&] { result = ours(a, axis); },
      [&] { baseline::copy(copy.data(), a.data(), large); });
}

void sort_axis(benchmark::State& state) {
  compare_along_axis(
      state, [](const floats& a, std::int64_t axis) { return ga::sort(a, axis); },
      [](std::vector<float>& line) { std::sort(line.begin(), line.end()); });
}

void argsort_axis(benchmark::State& state) {
  compare_along_axis(
      state, [](const floats& a, std::int64_t axis) { return ga::argsort(a, axis); },
      [](std::vector<float>& line) {
        std::vector<std::pair<float, int>> pairs;
        pairs.reserve(line.size());
        for (const float x : line) pairs.emplace_back(x, static_cast<int>(pairs.size()));
        std::sort(pairs.begin(), pairs.end());
        for (float& x : line) x = static_cast<float>(pairs[&x - line.data()].second);
      });
}

void cumsum_axis(benchmark::State& state) {
  compare_along_axis(
      state, [](const floats& a, std::int64_t axis) { return ga::cumsum(a, axis); },
      [](std::vector<float>& line) {
        double total = 0;
        for (float& x : line) x = static_cast<float>(total += x);
      });
}

void on_both_axes(benchmark::internal::Benchmark* job) {
  bench::configure(job->ArgNames({"cols", "axis"})->ArgsProduct({{16, 1024, bench::side}, {0, 1}}));
}

BENCHMARK(sort_axis)->Apply(on_both_axes);
BENCHMARK(argsort_axis)->Apply(on_both_axes);
BENCHMARK(cumsum_axis)->Apply(on_both_axes);

}  // namespace
