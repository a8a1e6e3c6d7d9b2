#pragma once

#include <cstdint>
#include <memory>

#include <gpuarray/runtime/memory/storage.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// What `profile` collects from the operations of its thread.
struct trace {
  struct access {
    footprint elements;
    bool writes;
    std::int64_t most_bytes;
  };

  struct step {
    const char* name;
    dims shape;
    small_vector<access, 1> accesses;
    int launches;
    backend::event start;
    backend::event stop;
  };

  struct allocation {
    std::weak_ptr<storage> memory;
    std::int64_t bytes;
    std::size_t outlived = SIZE_MAX;  // the first later allocation that found it released
  };

  small_vector<step> steps;
  small_vector<allocation> allocations;
  trace* outer = nullptr;

  /// The profiles around this one count it too.
  [[gnu::cold]] void note_allocation(const std::shared_ptr<storage>& memory) {
    alive_.erase_if([&](std::size_t k) {
      if (allocations[k].memory.expired()) allocations[k].outlived = allocations.size();
      return allocations[k].outlived != SIZE_MAX;
    });
    alive_.push_back(allocations.size());
    allocations.push_back({memory, memory->bytes()});
    if (outer != nullptr) outer->note_allocation(memory);
  }

 private:
  small_vector<std::size_t> alive_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
