#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <gpuarray/runtime/observers.hpp>

namespace GPUARRAY_NAMESPACE::detail {

struct use {
  const region* elements;
  bool writes;
};

inline use reading(const region& elements) { return {&elements, false}; }
inline use writing(const region& elements) { return {&elements, true}; }

/// Kernels need their operands on their own device; the copy engines do not.
enum class engine : std::uint8_t { kernel, copy };

/// Surrounds all work that is given to a stream. It orders the work after conflicting uses on other
/// streams, brings managed memory over, and reports to a graph, a profile and Nsight.
/// The regions must outlive it.
class operation {
 public:
  operation(const char* name, const dims& shape, std::vector<use> uses, engine by = engine::kernel)
      : name_(name), uses_(std::move(uses)), lane_(current_lane()) {
    std::erase_if(uses_, [](const use& each) { return !each.elements->memory; });
    if (by == engine::kernel) check_devices();
    for (const auto& [elements, writes] : uses_) {
      storage& memory = *elements->memory;
      if (lane_.queue().recording) {
        this_thread().recorder->hold(elements->memory, writes);
        continue;
      }
      memory.uses.order(lane_, elements->range(), writes);
      if (by == engine::kernel) memory.prefetch_to(lane_);
    }
    if (this_thread().tracer != nullptr && !lane_.queue().recording) {
      traced_.emplace(shape, backend::event(lane_.stream(), true));
    }
    backend::push_range(name);
  }

  operation(const operation&) = delete;
  operation& operator=(const operation&) = delete;

  ~operation() {
    backend::pop_range();
    if (lane_.queue().recording) return;
    ignoring_errors([&] {
      for (const auto& [elements, writes] : uses_) {
        elements->memory->uses.note(lane_, elements->range(), writes);
      }
      if (!traced_) return;
      this_thread().tracer->steps.push_back({name_, traced_->first, bytes_moved(), launches_,
                                             std::move(traced_->second),
                                             backend::event(lane_.stream(), true)});
    });
  }

  /// The queue, for one kernel, library call, or copy on the device.
  const backend::queue& launch() {
    ++launches_;
    return lane_.queue();
  }

  /// The queue, for work that `profile` does not count as a launch.
  [[nodiscard]] const backend::queue& queue() const { return lane_.queue(); }

 private:
  void check_devices() const {
    for (const use& each : uses_) {
      const storage& memory = *each.elements->memory;
      if (memory.kind == memory_kind::device && memory.device != lane_.device()) {
        throw value_error(message(name_, ": an operand is on device ", memory.device,
                                  " but device ", lane_.device(), " is current; copy it over"));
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
      for (const use* earlier = uses_.data(); earlier != &each; ++earlier) {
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
  std::vector<use> uses_;
  lane& lane_;
  int launches_ = 0;
  std::optional<std::pair<dims, backend::event>> traced_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
