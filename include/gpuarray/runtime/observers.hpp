#pragma once

#include <cstdint>
#include <memory>

#include <gpuarray/runtime/memory/storage.hpp>

// What `graph` and `profile` collect from the operations of their thread.
namespace GPUARRAY_NAMESPACE::detail {

struct recording {
  struct held {
    region elements;
    bool writes;
  };

  thread_stream capturing;
  std::uint64_t number;
  small_vector<held> memory = {};
  /// What else the graph needs, such as the code of a kernel.
  small_vector<std::shared_ptr<const void>> resources = {};
  /// A rule broken where nothing could be thrown.
  const char* fault = nullptr;

  [[gnu::cold]] void hold(const std::shared_ptr<storage>& used, bool writes) {
    for (held& known : memory) {
      if (known.elements.memory != used) continue;
      known.writes = known.writes || writes;
      return;
    }
    memory.push_back({whole(used), writes});
  }
};

/// Tells recordings apart. It is 0 outside any.
inline std::uint64_t recording_number() noexcept {
  const recording* recorder = this_thread().recorder;
  return recorder != nullptr ? recorder->number : 0;
}

struct trace {
  struct step {
    const char* name;
    dims shape;
    std::int64_t bytes;
    int launches;
    backend::event start;
    backend::event stop;
  };

  struct allocation {
    std::weak_ptr<storage> memory;
    std::int64_t bytes;
  };

  small_vector<step> steps;
  small_vector<allocation> allocations;
  trace* outer = nullptr;

  /// The profiles around this one count it too.
  [[gnu::cold]] void note_allocation(const std::shared_ptr<storage>& memory) {
    allocations.push_back({memory, memory->bytes()});
    if (outer != nullptr) outer->note_allocation(memory);
  }
};

/// Where this thread's operations go.
inline thread_stream& active_stream() {
  const int device = backend::current_device();
  recording* recorder = this_thread().recorder;
  if (recorder == nullptr) return active_stream_on(device);
  if (recorder->capturing.device() != device) {
    throw value_error(message("graph: recording began on device ", recorder->capturing.device(),
                              " and cannot go on on device ", device));
  }
  return recorder->capturing;
}

}  // namespace GPUARRAY_NAMESPACE::detail
