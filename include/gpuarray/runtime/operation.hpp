#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include <gpuarray/runtime/observers.hpp>
#include <gpuarray/runtime/stale.hpp>

namespace GPUARRAY_NAMESPACE::detail {

struct use {
  const region* elements;
  bool writes;
};

using use_list = small_vector<use, 8>;

inline use reading(const region& elements) { return {&elements, false}; }
inline use writing(const region& elements) { return {&elements, true}; }

/// Kernels need their operands on their own device; the copy engines do not.
enum class engine : std::uint8_t { kernel, copy };

/// Surrounds all work that is given to a stream. It orders the work after conflicting uses on other
/// streams, brings managed memory over, and reports to a graph, a profile and Nsight.
/// The regions must outlive it.
class operation {
 public:
  [[gnu::noinline]] operation(const char* name, const dims& shape, const use_list& uses,
                              engine by = engine::kernel)
      : name_(name), stream_(active_stream()) {
    for (const use& each : uses) {
      if (each.elements->memory) uses_.push_back(each);
    }
    if (by == engine::kernel) check_devices();
    for (const auto& [elements, writes] : uses_) {
      storage& memory = *elements->memory;
      if (writes && settings().check_stale) watches().note_write(name, *elements);
      if (stream_.queue().recording) {
        this_thread().recorder->hold(elements->memory, writes);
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

  [[gnu::noinline]] ~operation() {
    backend::pop_range();
    if (stream_.queue().recording) return;
    ignoring_errors([&] {
      for (const auto& [elements, writes] : uses_) {
        elements->memory->uses.note(stream_, elements->range(), writes);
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
    this_thread().tracer->steps.push_back({name_, start.shape, bytes_moved(), launches_,
                                           std::move(start.time),
                                           backend::event(stream_.stream(), true)});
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

  /// Counts an element once for reading and once for writing, however often it is named.
  [[nodiscard]] std::int64_t bytes_moved() const {
    std::int64_t total = 0;
    for (const use& each : uses_) {
      const region& elements = *each.elements;
      std::int64_t bytes = elements.itemsize;
      for (int axis = 0; axis < elements.rank(); ++axis) {
        if (elements.strides[axis] != 0) bytes *= elements.shape[axis];
      }
      for (const use* earlier = uses_.begin(); earlier != &each; ++earlier) {
        if (earlier->writes == each.writes && earlier->elements->address() == elements.address() &&
            earlier->elements->strides == elements.strides) {
          bytes = 0;
        }
      }
      total += bytes;
    }
    return total;
  }

  const char* name_;
  use_list uses_;
  thread_stream& stream_;
  int launches_ = 0;
  std::optional<traced_start> traced_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
