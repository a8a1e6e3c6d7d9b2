#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include <gpuarray/runtime/recording.hpp>
#include <gpuarray/runtime/stale.hpp>
#include <gpuarray/runtime/trace.hpp>

namespace GPUARRAY_NAMESPACE::detail {

struct use {
  const region* elements;
  bool writes;
  std::int64_t most_bytes = INT64_MAX;  ///< that `profile` counts, if only some are touched
};

using use_list = small_vector<use, 8>;

inline use reading(const region& elements) { return {&elements, false}; }
inline use writing(const region& elements) { return {&elements, true}; }
inline use as_scratch(const region& elements) { return {&elements, true, 0}; }

/// Kernels need their operands on their own device; the copy engines do not.
enum class engine : std::uint8_t { kernel, copy };

/// Surrounds all work that is given to a stream. It orders the work after conflicting uses on other
/// streams, brings managed memory over, and reports to a graph, a profile and Nsight.
/// The regions must outlive it.
class operation {
 public:
  GPUARRAY_PREBUILT operation(const char* name, const dims& shape, const use_list& uses,
                              engine by = engine::kernel)
      : name_(name), stream_(active_stream()) {
    for (const use& each : uses) {
      if (each.elements->memory) uses_.push_back(each);
    }
    if (by == engine::kernel) check_devices();
    for (const auto& [elements, writes, most_bytes] : uses_) {
      storage& memory = *elements->memory;
      if (writes && settings().check_stale) watches().note_write(name, *elements);
      if (stream_.queue().recording) {
        if (recording* recorder = this_thread().recorder) recorder->hold(elements->memory, writes);
        continue;
      }
      memory.uses.order(stream_, elements->range(), writes);
      if (by == engine::kernel) memory.prefetch_to(stream_);
    }
    if (this_thread().tracer != nullptr && !stream_.queue().recording) start_tracing(shape);
    backend::push_range(name);
  }

  operation(const operation&) = delete;
  operation& operator=(const operation&) = delete;

  GPUARRAY_PREBUILT ~operation() {
    backend::pop_range();
    if (stream_.queue().recording) return;
    ignoring_errors([&] {
      for (const use& each : uses_) {
        each.elements->memory->uses.note(stream_, each.elements->range(), each.writes);
      }
      if (traced_) stop_tracing(*traced_);
    });
  }

  /// The queue, for one kernel, library call, or copy on the device.
  const backend::queue& launch() {
    ++launches_;
    return stream_.queue();
  }

  /// The queue, for work that `profile` does not count as a launch.
  [[nodiscard]] const backend::queue& queue() const { return stream_.queue(); }

 private:
  struct traced_start {
    dims shape;
    backend::event time;
  };

  [[gnu::cold]] void start_tracing(const dims& shape) {
    traced_ = traced_start{shape, backend::event(stream_.stream(), true)};
  }

  [[gnu::cold]] void stop_tracing(traced_start& start) {
    trace::step done{name_,     start.shape,           {},
                     launches_, std::move(start.time), backend::event(stream_.stream(), true)};
    for (const auto& [elements, writes, most_bytes] : uses_) {
      const std::int64_t one_each = start.shape.product() * elements->itemsize;
      done.accesses.push_back({*elements, writes, elements->is_fetched ? one_each : most_bytes});
    }
    this_thread().tracer->steps.push_back(std::move(done));
  }

  void check_devices() const {
    for (const use& each : uses_) {
      const storage& memory = *each.elements->memory;
      if (memory.kind == memory_kind::device && memory.device != stream_.device()) {
        throw value_error(message(name_, ": an operand is on device ", memory.device,
                                  " but device ", stream_.device(), " is current; copy it over"));
      }
    }
  }

  const char* name_;
  use_list uses_;
  thread_stream& stream_;
  int launches_ = 0;
  std::optional<traced_start> traced_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
