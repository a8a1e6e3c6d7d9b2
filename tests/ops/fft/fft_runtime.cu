// Transforms in graphs, on streams and threads, and when memory runs out.
#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include <gpuarray/fft.hpp>

#include "support/allocation_failure.hpp"
#include "support/on_stream.hpp"
#include "support/on_threads.hpp"
#include "support/spectra.hpp"
#include "support/thread_count.hpp"

using namespace support;
namespace fft = ga::fft;

namespace {

// The plan of a forward transform of one line, which expires when its cache lets go.
std::weak_ptr<const void> plan_for(int64_t length) {
  const ga::detail::fft_problem::side line{{length}, 1, length};
  const auto loan = ga::detail::lend_plan<ga::detail::backend::fft_plan>(
      "fft", {ga::detail::fft_kind::forward, false, 1, {length}, 1, line, line},
      ga::detail::active_stream().queue());
  ga::detail::recording holder(ga::detail::active_stream(), 0);
  loan.keep_in(holder);
  return holder.contents.resources.back();
}

bool is_same_plan(const std::weak_ptr<const void>& a, const std::weak_ptr<const void>& b) {
  return !a.expired() && a.lock() == b.lock();
}

}  // namespace

TEST_CASE("a graph replays transforms that were never run before, also after trim_memory") {
  // cuFFT plans a large prime factor in another way.
  for (const int64_t length : {12, 131}) {
    auto x = noise_of<float>({3, length});
    auto spectrum = noise_of<ga::complex64>({3, (length / 2) + 1});
    auto back = noise_of<float>({3, length}, 1);
    const samples untouched = samples_of(back);
    ga::trim_memory();
    const ga::graph round_trip([&] {
      spectrum = fft::rfft2(x);
      back = fft::irfft2(spectrum, {.s = {3, length}});
    });
    CHECK(is_near(samples_of(back), untouched, 0));
    for (const int64_t seed : {2, 3}) {
      x = noise_of<float>({3, length}, seed);
      round_trip.launch();
      const transform_call call{"rfft2", {.axes = {0, 1}}};
      CHECK(is_near(spectrum, call.by_definition(samples_of(x))));
      CHECK(is_near(back, samples_of(x)));
      ga::trim_memory();
    }
  }
}

TEST_CASE("a plan is made once, kept within a bound, and released by trim_memory") {
  ga::trim_memory();
  const auto first = plan_for(2);
  const auto second = plan_for(3);
  CHECK(is_same_plan(first, plan_for(2)));
  const auto used_often = noise_of<ga::complex64>(2);
  for (int64_t more = 0; more < ga::detail::backend::fft_plan::most_cached; ++more) {
    plan_for(4 + more);
    static_cast<void>(fft::fft(used_often));
  }
  CHECK(second.expired());
  CHECK(is_same_plan(first, plan_for(2)));
  ga::trim_memory();
  CHECK(first.expired());
}

TEST_CASE("transforms are ordered with the work of other streams") {
  const ga::stream first;
  const ga::stream second;
  auto x = noise_of<float>({64, 4096});
  const auto other = noise_of<float>({64, 4096}, 1);
  const samples given = samples_of(x);
  const auto spectrum = on(first, [&] { return fft::rfft(x); });
  const auto back = on(second, [&] {
    x = other;
    return fft::irfft(spectrum);
  });
  CHECK(is_near(back, given));
}

TEST_CASE("threads may plan and run the same transforms at once") {
  const auto x = noise_of<double>({5, 40});
  std::vector<verdict> verdicts(4);
  ga::trim_memory();
  on_threads(4, [&](int thread) {
    const ga::stream own;
    const ga::stream_scope scope(own);
    verdict& outcome = verdicts[thread];
    for (int64_t round = 0; round < 24 && outcome; ++round) {
      const transform_call call{"rfft", {.s = 30 + (round % 6), .axes = 1}};
      outcome = is_near(call.of(x), call.by_definition(samples_of(x)), fft_error<double>);
    }
  });
  for (const verdict& outcome : verdicts) CHECK(outcome);
}

TEST_CASE("a transform repeats its bits, with a new plan and any number of threads") {
  const auto z = noise_of<ga::complex64>({250, 161});
  const samples first = samples_of(fft::fft2(z));
  for (const int threads : {1, 3}) {
    const thread_count_scope scope(threads);
    ga::trim_memory();
    CHECK(is_near(samples_of(fft::fft2(z)), first, 0));
  }
}

TEST_CASE("a failed allocation changes nothing in a transform") {
  CHECK(fails_cleanly([](operands& o) { o.keep(fft::fft2(o.x)); }));
  CHECK(fails_cleanly([](operands& o) { o.y = fft::irfft2(fft::rfft2(o.x)); }));
  CHECK(fails_cleanly([](operands& o) { o.resized = fft::hfft(o.x, {.axis = 1}); }, {6, 5, 7}));
  CHECK(fails_cleanly([](operands& o) { o.resized = fft::convolve(o.x, o.y); }, {9, 8}));
  CHECK(fails_cleanly([](operands& o) { o.keep(fft::ifft(o.x, {.n = 9, .axis = 0})); }, {6, 5}));
  CHECK(fails_cleanly([](operands& o) { o.keep(fft::ihfft(o.x)); }));
  CHECK(fails_cleanly([](operands& o) { o.x = fft::fftshift(o.x); }));
  CHECK(fails_cleanly([](operands& o) { o.x = fft::fftfreq<float>(9); }));
}
