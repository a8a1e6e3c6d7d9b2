// Looks for cliffs: one size in every proportion, reduced over either axis. The baseline is the
// time that the job's bytes, input and output, take at the speed of a copy.
#include <cstdint>
#include <numeric>
#include <vector>

#include "baselines.hpp"
#include "harness.hpp"

namespace {

using bench::large;

void every_proportion(benchmark::internal::Benchmark* job) {
  bench::configure(job);
  for (const std::int64_t axis : {0, 1}) {
    for (std::int64_t rows = 1; rows <= large; rows *= 4) job->Args({rows, large / rows, axis});
    for (const std::int64_t odd : {3, 10, 4095}) {
      job->Args({large / odd, odd, axis})->Args({odd, large / odd, axis});
    }
  }
}

struct sweep_point {
  explicit sweep_point(const benchmark::State& state)
      : axis(state.range(2)), x(bench::random({state.range(0), state.range(1)})) {}

  /// The last line along the axis, in `x` or an array of its shape.
  [[nodiscard]] ga::device_view<const float> last_line(const ga::device_array<float>& of) const {
    return ga::swapaxes(of, axis, 1)(-1);
  }

  std::int64_t axis;
  ga::device_array<float> x;
};

void sweep_sum(benchmark::State& state) {
  const sweep_point at(state);
  ga::device_array<float> totals = ga::sum(at.x, at.axis);
  const auto line = at.last_line(at.x).to_host();
  const auto expected = static_cast<float>(std::accumulate(line.begin(), line.end(), 0.0));
  bench::expect_close(totals(ga::slice(-1, ga::_)), ga::to_device({expected}));

  auto copied = ga::empty_like(at.x);
  bench::compare(
      state, bench::gpu_only_target(1.5), [&] { totals = ga::sum(at.x, at.axis); },
      [&] { baseline::copy(copied.data(), at.x.data(), at.x.size()); },
      static_cast<double>(at.x.size() + totals.size()) / static_cast<double>(2 * at.x.size()));
}

void sweep_softmax(benchmark::State& state) {
  const sweep_point at(state);
  ga::device_array<float> y = ga::softmax(at.x, at.axis);
  const auto weights = ga::exp(at.last_line(at.x)).eval();
  bench::expect_close(at.last_line(y), weights / ga::sum(weights).item());
  bench::compare(
      state, bench::gpu_only_target(2.5), [&] { y = ga::softmax(at.x, at.axis); },
      [&] { baseline::copy(y.data(), at.x.data(), at.x.size()); });
}

BENCHMARK(sweep_sum)->Apply(every_proportion);
BENCHMARK(sweep_softmax)->Apply(every_proportion);

}  // namespace
