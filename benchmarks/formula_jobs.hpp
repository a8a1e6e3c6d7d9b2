#pragma once

// Checks and times a formula beside its hand-written form.
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "formula_baselines.hpp"
#include "formulas.hpp"
#include "harness.hpp"

namespace formula_jobs {

template <class T = float>
using arrays = std::vector<ga::device_array<T>>;

inline constexpr std::int64_t size = bench::on_gpu ? bench::large / 4 : bench::large;
inline constexpr double no_target = 0;
inline constexpr double cpu_target = 1.5;

/// Values in [0.5, 1.5), where every formula is well conditioned.
template <class T = float>
arrays<T> random_arrays(int count, const ga::dims& shape) {
  arrays<T> result(count);
  for (auto& array : result) array = bench::random(shape) + 0.5F;
  return result;
}

inline void expect_one_launch(const std::function<void()>& work) {
  const std::int64_t launches = ga::profile(work).launches();
  if (launches != 1) throw std::runtime_error("it took " + std::to_string(launches) + " launches");
}

/// Checks that `formula` is one launch and agrees with `by_hand` in `outputs` arrays. Times both.
template <class Arrays>
void compare_formula(benchmark::State& state, double gpu_target,
                     void (*formula)(Arrays&, const Arrays&),
                     void (*by_hand)(Arrays&, const Arrays&), const Arrays& in, Arrays& out,
                     int outputs) {
  const auto ours = [&] { formula(out, in); };
  {
    Arrays expected = out;
    by_hand(expected, in);
    expect_one_launch(ours);
    const double tolerance = sizeof(*in[0].data()) == 2 ? 2e-3 : 1e-5;
    for (int k = 0; k < outputs; ++k) {
      bench::expect_close(ga::astype<float>(out[k]), ga::astype<float>(expected[k]), tolerance);
    }
  }
  bench::compare(state, bench::target(gpu_target, cpu_target), ours, [&] { by_hand(out, in); });
}

template <class Step, class T = float>
void compare_elementwise(benchmark::State& state, double gpu_target,
                         std::type_identity_t<void (*)(arrays<T>&, const arrays<T>&)> formula,
                         std::int64_t n = size) {
  arrays<T> out(Step::outputs, ga::zeros<T>(n));
  compare_formula(state, gpu_target, formula, baseline::run<Step, arrays<T>>,
                  random_arrays<T>(Step::inputs, n), out, Step::outputs);
}

template <int Width>
void compare_stencil(benchmark::State& state) {
  constexpr std::int64_t side = bench::on_gpu ? 400 : 256;
  const ga::dims cube{side, side, side};
  const auto by_hand = [](arrays<>& next, const arrays<>& u) {
    baseline::cube_stencil<Width>(next[0].data(), u[0].data(), side);
  };
  arrays<> out(1, ga::zeros<float>(cube));
  compare_formula<arrays<>>(state, no_target, formulas::stencil<Width>, by_hand,
                            random_arrays(1, cube), out, 1);
}

}  // namespace formula_jobs
