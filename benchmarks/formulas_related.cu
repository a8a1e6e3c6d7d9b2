// Relatives of the jobs in formulas.cu, to show whether their speed carries over.
#include "formula_jobs.hpp"

namespace formula_jobs {
namespace {

using ga::keepdims;

JOB(pendulum_rk4) {
  compare_elementwise<baseline::pendulum>(state, no_target, formulas::pendulum_rk4);
}

JOB(logistic_12) {
  compare_elementwise<baseline::logistic_12>(state, no_target, formulas::logistic_12);
}

JOB(black_scholes_f64) {
  compare_elementwise<baseline::black_scholes, double>(state, no_target, formulas::black_scholes);
}

JOB(newton_3_f16) {
  compare_elementwise<baseline::newton<3>, ga::half>(state, no_target, formulas::newton<3>);
}

/// The populations are planes of one array, so every use of one is a new view.
JOB(lattice_boltzmann_planes) {
  using lattice = ga::device_array<float>;
  const lattice in = bench::random({9, size / 4096, 4096}) + 0.5F;
  auto out = ga::zeros_like(in);
  compare_formula<lattice>(state, no_target, formulas::lattice_boltzmann,
                           baseline::run<baseline::d2q9>, in, out, 9);
}

/// The baseline stores the terms in place of adding them.
JOB(two_names_summed) {
  const auto in = random_arrays(3, size);
  arrays<> terms(1, ga::zeros<float>(size));
  const auto by_hand = [&] { baseline::run<baseline::two_names>(terms, in); };
  ga::device_array<float> total;
  const auto ours = [&] { total = ga::sum(formulas::two_squares(in)); };
  ours();
  by_hand();
  auto expected = ga::zeros_like(total);
  baseline::sum(expected.data(), terms[0].data(), size);
  bench::expect_close(total, expected);
  bench::compare(state, no_target, ours, by_hand);
}

/// The baseline is the activation alone, on rows that are already normalised.
JOB(layernorm_gelu) {
  const auto x = bench::random({size / 1024, 1024});
  const auto normalised = [&] {
    const auto centered = x - ga::mean(x, -1, keepdims);
    return centered * ga::rsqrt(ga::mean(centered * centered, -1, keepdims) + 1e-5F);
  };
  const arrays<> rows(1, normalised().eval());
  arrays<> expected(1, ga::zeros_like(x));
  auto y = ga::zeros_like(x);
  const auto ours = [&] { y = formulas::gelu(normalised()); };
  const auto by_hand = [&] { baseline::run<baseline::gelu>(expected, rows); };
  ours();
  by_hand();
  bench::expect_close(y, expected[0]);
  bench::compare(state, no_target, ours, by_hand);
}

}  // namespace
}  // namespace formula_jobs
