#pragma once

#include <concepts>
#include <cstdint>
#include <cstdio>
#include <iosfwd>
#include <string>
#include <utility>
#include <vector>

#include <gpuarray/runtime/time.hpp>
#include <gpuarray/shape/distinct_bytes.hpp>
#include <gpuarray/support/on_exit.hpp>

namespace GPUARRAY_NAMESPACE {

/// What one run of some work did. It prints as a table.
class profile_report {
 public:
  struct entry {
    std::string name;
    dims shape;
    int launches;
    std::int64_t bytes;  ///< read and written, counting each byte once for each
    microseconds time;   ///< on the device
  };

  explicit profile_report(const detail::trace& traced) {
    for (const auto& step : traced.steps) {
      const microseconds time{step.stop.seconds_since(step.start) * 1e6};
      operations_.push_back({step.name, step.shape, step.launches,
                             bytes_of(step, false) + bytes_of(step, true), time});
      launches_ += step.launches;
    }
    detail::small_vector<std::int64_t> released_before(traced.allocations.size());
    std::int64_t held = 0;
    for (std::size_t k = 0; k < traced.allocations.size(); ++k) {
      const auto& [memory, bytes, outlived] = traced.allocations[k];
      held -= released_before[k];
      if (!memory.expired()) continue;
      if (outlived != SIZE_MAX) released_before[outlived] += bytes;
      temporary_bytes_ += bytes;
      peak_temporary_bytes_ = detail::max_of(peak_temporary_bytes_, held += bytes);
    }
  }

  /// Kernels, library calls, copies and fills; not transfers that the host waits for.
  [[nodiscard]] std::int64_t launches() const { return launches_; }

  /// The memory that the work both allocated and released.
  [[nodiscard]] std::int64_t temporary_bytes() const { return temporary_bytes_; }

  /// The most of that memory that it held at once.
  [[nodiscard]] std::int64_t peak_temporary_bytes() const { return peak_temporary_bytes_; }

  [[nodiscard]] const std::vector<entry>& operations() const { return operations_; }

  friend std::string to_string(const profile_report& report) {
    char line[256];
    std::snprintf(line, sizeof line, "%-16s %-24s %12s %9s %9s\n", "operation", "shape",
                  "time (us)", "GB/s", "launches");
    std::string table = line;
    for (const entry& row : report.operations_) {
      const double time = row.time.count();
      std::snprintf(line, sizeof line, "%-16s %-24s %12.1f %9.1f %9d\n", row.name.c_str(),
                    to_string(row.shape).c_str(), time,
                    time > 0 ? static_cast<double>(row.bytes) / time / 1e3 : 0.0, row.launches);
      table += line;
    }
    return table + detail::message("launches: ", report.launches_,
                                   ", temporary bytes: ", report.temporary_bytes_, "\n",
                                   "peak of temporaries: ", report.peak_temporary_bytes_, "\n");
  }

  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                      const profile_report& report) {
    return out << to_string(report);
  }

 private:
  static std::int64_t bytes_of(const detail::trace::step& step, bool written) {
    detail::small_vector<detail::footprint> whole;
    std::int64_t in_part = 0;
    for (const auto& [elements, writes, most_bytes] : step.accesses) {
      if (writes != written) continue;
      if (most_bytes < elements.nbytes()) {
        in_part += most_bytes;
      } else {
        whole.push_back(elements);
      }
    }
    return in_part + detail::distinct_bytes(whole);
  }

  std::vector<entry> operations_;
  std::int64_t launches_ = 0;
  std::int64_t temporary_bytes_ = 0;
  std::int64_t peak_temporary_bytes_ = 0;
};

/// Runs `work` once and waits for it, noting the operations of this thread.
template <std::invocable Work>
profile_report profile(Work&& work) {
  detail::forbid_recording("profile");
  detail::trace traced;
  traced.outer = std::exchange(detail::this_thread().tracer, &traced);
  const detail::on_exit restore([&] {
    detail::this_thread().tracer = traced.outer;
    if (traced.outer == nullptr) return;
    detail::ignoring_errors([&] {
      for (auto& step : traced.steps) traced.outer->steps.push_back(std::move(step));
    });
  });
  std::forward<Work>(work)();
  profile_report report(traced);
  detail::after_waiting();
  return report;
}

}  // namespace GPUARRAY_NAMESPACE
