#pragma once

// Times a whole program of the NPBench suite. scoreboard/npbench_jobs.py draws the same inputs, and
// compares the digests that a job reports with NumPy's.
#include <complex>
#include <cstdint>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include <gpuarray.hpp>

#include "moving.hpp"

namespace npbench {

using ga::_, ga::ellipsis, ga::newaxis, ga::slice;
using moving::index;
using doubles = ga::device_array<double>;
using complexes = ga::device_array<ga::complex128>;

/// A time loop is checked after this many steps, since NumPy would take minutes for them all.
inline constexpr index checked_steps = 10;

constexpr index sized(index in_paper, index for_cpu) { return bench::on_gpu ? in_paper : for_cpu; }

/// One fixed sequence of values, spread evenly over [0, 1).
class draws {
 public:
  explicit draws(std::uint64_t first = 0) : first_(first) {}

  double next() { return static_cast<double>(bench::scramble(first_ + ++drawn_) >> 11) * 0x1p-53; }

  doubles operator()(const ga::dims& shape) {
    std::vector<double> values(shape.product());
    for (double& value : values) value = next();
    return ga::to_device(values, shape);
  }

  complexes complex(const ga::dims& shape) {
    std::vector<ga::complex128> values(shape.product());
    for (ga::complex128& value : values) value = {next(), next()};
    return ga::to_device(values, shape);
  }

  [[nodiscard]] index bytes() const { return static_cast<index>(drawn_ * sizeof(double)); }

 private:
  std::uint64_t first_;
  std::uint64_t drawn_ = 0;
};

/// The elements' sum with drawn weights of both signs. Two digests differ by about a third of the
/// distance between their arrays, so one number stands for every element and its place.
template <class T>
double digest(const ga::device_array<T>& result) {
  draws weights(std::uint64_t{1} << 40);  // far from the inputs
  double sum = 0;
  for (const T& value : result.to_host()) {
    sum += std::real(value) * (weights.next() - 0.5);
    if constexpr (std::is_same_v<T, ga::complex128>) sum += value.imag() * (weights.next() - 0.5);
  }
  return sum;
}

/// `program(steps)` gives a tuple of new arrays. The baseline is a copy of its inputs and results.
template <class Program>
void time_steps(benchmark::State& state, const draws& inputs, index steps, const Program& program) {
  index bytes = inputs.bytes();
  int place = 0;
  const auto report = [&](const auto& result) {
    state.counters["digest_" + std::to_string(place++)] = digest(result);
    bytes += result.nbytes();
  };
  std::apply([&](const auto&... results) { (report(results), ...); }, program(checked_steps));
  moving::against_copy(state, bytes, [&] { benchmark::DoNotOptimize(program(steps)); });
}

/// The same for a `program()` with no time loop.
template <class Program>
void time_program(benchmark::State& state, const draws& inputs, const Program& program) {
  time_steps(state, inputs, 0, [&](index /*steps*/) { return program(); });
}

}  // namespace npbench
