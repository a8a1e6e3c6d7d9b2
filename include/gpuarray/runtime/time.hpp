#pragma once

#include <concepts>
#include <cstdint>
#include <cstdio>
#include <iosfwd>
#include <mutex>  // brings durations and clocks, at a fraction of the compile time of <chrono>
#include <string>
#include <utility>

#include <gpuarray/runtime/streams/stream.hpp>

namespace GPUARRAY_NAMESPACE {

using microseconds = std::chrono::duration<double, std::micro>;

/// The wall time of one call, among calls made back to back.
struct timing {
  microseconds median;
  microseconds min;
  std::int64_t calls;  ///< how often the work ran, warming up included

  friend std::string to_string(const timing& of) {
    char line[128];
    std::snprintf(line, sizeof line, "median %.2f us, min %.2f us", of.median.count(),
                  of.min.count());
    return line;
  }

  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                      const timing& of) {
    return out << to_string(of);
  }
};

/// Runs `work` once to warm up, then in batches that each end by waiting for the device.
/// Its side effects happen every time.
template <std::invocable Work>
timing time(Work&& work) {
  constexpr int batches = 7;
  constexpr microseconds long_enough{2000};  // to make the final wait negligible
  detail::forbid_recording("time");
  std::int64_t calls = 0;
  const auto run = [&](std::int64_t repeats) {
    const auto start = std::chrono::steady_clock::now();
    for (std::int64_t i = 0; i < repeats; ++i) work();
    synchronize();
    calls += repeats;
    return microseconds(std::chrono::steady_clock::now() - start);
  };

  run(1);
  std::int64_t repeats = 1;
  while (repeats < 1 << 20 && run(repeats) < long_enough) repeats *= 2;
  microseconds sorted[batches];
  for (int batch = 0; batch < batches; ++batch) {
    sorted[batch] = run(repeats) / repeats;
    for (int i = batch; i > 0 && sorted[i] < sorted[i - 1]; --i)
      std::swap(sorted[i], sorted[i - 1]);
  }
  return {sorted[batches / 2], sorted[0], calls};
}

}  // namespace GPUARRAY_NAMESPACE
