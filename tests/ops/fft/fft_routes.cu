// Which library calls and copies serve a transform. Both back ends take the same route, so the CPU
// shows that cuFFT is asked only for what it can do.
#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <functional>

#include <gpuarray/fft.hpp>

#include "support/spectra.hpp"

using namespace support;
namespace fft = ga::fft;

namespace {

using ga::detail::fft_kind, ga::detail::fft_problem, ga::detail::fft_step;

// The launches of a call, and its allocations beside the result and the library's workspace.
ga::dims cost_of(const std::function<void()>& call) {
  const int64_t before = ga::memory_stats().allocations;
  const int64_t launches = ga::profile(call).launches();
  return {launches, ga::memory_stats().allocations - before - 1};
}

verdict suits_cufft(const fft_step& step) {
  const fft_problem& p = step.problem;
  if (p.rank < 1 || p.rank > 3 || p.batch < 1) return {"a bad rank or batch"};
  if (p.in.stride < 1 || p.out.stride < 1 || p.in.distance < 1 || p.out.distance < 1) {
    return {"a stride or distance is not positive"};
  }
  for (int axis = 0; axis < p.rank; ++axis) {
    if (p.lengths[axis] < 2) return {"a length is below 2"};
    if (p.in.embed[axis] < p.in_extent(axis) || p.out.embed[axis] < p.out_extent(axis)) {
      return {"an embed is shorter than its axis"};
    }
  }
  for (const auto& loop : step.repeats) {
    if ((p.kind == fft_kind::from_real && loop.in_stride % 2 != 0) ||
        (p.kind == fft_kind::to_real && loop.out_stride % 2 != 0)) {
      return {"a real pointer is misaligned"};
    }
  }
  return {};
}

verdict route_suits_cufft(trial& t) {
  ga::detail::fft_job job{static_cast<fft_kind>(t.below(4)), false, {}, {}, -1};
  const bool is_real = job.kind == fft_kind::from_real || job.kind == fft_kind::to_real;
  ga::dims strides;
  for (int axis = 0, rank = static_cast<int>(t.between(1, 8)); axis < rank; ++axis) {
    const bool is_transformed = t.one_in(2) || (axis == rank - 1 && job.axes.bits == 0);
    job.lengths.push_back(t.pick({is_transformed ? 2 : 1, 2, 3, 4, 7, 64, 129}));
    strides.push_back(t.pick({-1, 0, 1, 1, 2, 3, 4, 8, 21, 64, 4096}));
    if (is_transformed) job.axes.insert(axis);
    if (is_transformed && is_real && (job.halved < 0 || t.one_in(2))) job.halved = axis;
  }
  t.note("lengths ", job.lengths, ", strides ", strides, ", axes ", job.axes.bits);
  const auto route = plan_fft(job, job.kind == fft_kind::to_real ? nullptr : &strides,
                              ga::detail::layout::row_major(job.output_shape()));
  int covered = route.across.problem.rank;
  for (const fft_step& step : route.in_place) {
    if (verdict fault = suits_cufft(step); !fault) return fault;
    covered += step.problem.rank;
  }
  if (covered != __builtin_popcount(job.axes.bits)) return {"the steps miss an axis"};
  if (covered <= 6 && !route.is_efficient()) return {"it makes many small calls"};
  return suits_cufft(route.across);
}

}  // namespace

TEST_CASE("every route keeps to what cuFFT takes") { for_all({100, 0}, route_suits_cufft); }

TEST_CASE("a transform that one call can serve makes no copy") {
  const auto z = noise_of<ga::complex64>({6, 8, 10});
  const auto x = noise_of<float>({6, 8, 10});
  const ga::dims one_call{1, 0};
  CHECK(cost_of([&] { return fft::fft(z); }) == one_call);
  CHECK(cost_of([&] { return fft::fft(z, {.axis = 0}); }) == one_call);
  CHECK(cost_of([&] { return fft::fft(z, {.n = 7}); }) == one_call);
  CHECK(cost_of([&] { return fft::fft(z(0).T()); }) == one_call);
  CHECK(cost_of([&] { return fft::fft2(z(_, slice(5), slice(_, _, 2))); }) == one_call);
  CHECK(cost_of([&] { return fft::fftn(z); }) == one_call);
  CHECK(cost_of([&] { return fft::ifftn(z, {.norm = fft::norm::forward}); }) == one_call);
  CHECK(cost_of([&] { return fft::rfft(x); }) == one_call);
  CHECK(cost_of([&] { return fft::rfftn(x); }) == one_call);
}

TEST_CASE("scaling and padding share the copy that a transform needs anyway") {
  const auto z = noise_of<ga::complex64>({6, 8, 10});
  const auto x = noise_of<float>({6, 8, 10});
  CHECK(cost_of([&] { return fft::ifft(z); }) == ga::dims{2, 0});
  CHECK(cost_of([&] { return fft::ifft(z, {.n = 16}); }) == ga::dims{3, 0});
  CHECK(cost_of([&] { return fft::ifft(z, {.axis = 1}); }) == ga::dims{3, 1});
  CHECK(cost_of([&] { return fft::irfftn(z); }) == ga::dims{2, 1});
  CHECK(cost_of([&] { return fft::irfftn(z * 2.0F); }) == ga::dims{3, 1});
  CHECK(cost_of([&] { return fft::fft(x); }) == ga::dims{2, 0});
  CHECK(cost_of([&] { return fft::rfft(-x(_), {.norm = fft::norm::ortho}); }) == ga::dims{2, 1});
}

TEST_CASE("large planes along a middle axis take a call each, rather than two copies") {
  const auto z = noise_of<ga::complex64>({5, 4, 1 << 16});
  CHECK(cost_of([&] { return fft::fft(z, {.axis = 1}); }) == ga::dims{5, 0});
  const transform_call call{"fft", {.axes = 1}};
  CHECK(is_near(fft::fft(z, {.axis = 1}), call.by_definition(samples_of(z))));
}

TEST_CASE("long, prime and many-sided transforms follow their definitions") {
  const auto check = [](const transform_call& call, const ga::dims& shape) {
    const auto x = noise_of<double>(shape);
    INFO(call.name, " of ", shape);
    CHECK(is_near(call.of(x), call.by_definition(samples_of(x)), 1e-12));
  };
  check({"ifft", {.axes = 0}}, 1009);
  check({"hfft", {.s = 262, .axes = 0}}, {132, 3});
  check({"rfftn", {.axes = {0, 1, 2}}}, {33, 40, 36});
  check({"irfftn", {.axes = {0, 1, 2, 3, 4, 5, 6, 7}}}, {2, 3, 2, 5, 2, 3, 2, 3});
  check({"fftn", {.axes = {0, 1, 2, 4, 5, 6, 7}}}, {5, 2, 3, 5, 2, 3, 2, 3});
}

TEST_CASE("what reaches a library's real inverse is Hermitian") {
  // FFTW would drop the rest itself, so only the spectrum shows this on the CPU.
  const auto spectrum = noise_of<ga::complex128>({2, 4, 3});
  samples expected = samples_of(spectrum);
  const auto given = expected.values;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const std::size_t opposite = (i / 12 * 12) + ((4 - (i / 3 % 4)) % 4 * 3) + (i % 3);
    if (i % 3 != 1) expected.values[i] = (given[i] + std::conj(given[opposite])) / 2.;
  }
  const auto copy = ga::zeros_like(spectrum);
  for (const auto* result : {&copy, &spectrum}) {
    ga::detail::make_hermitian<double>("irfft2", {fft_kind::to_real, true, {2, 4, 4}, {0b110}, 2},
                                       region_of(*result), region_of(spectrum));
    CHECK(is_near(*result, expected));
  }
}
