// Built twice, as the shared libraries `first` and `second`.
#include "library.hpp"

namespace ga = gpuarray;

#ifndef LIBRARY_NAME
#define LIBRARY_NAME first
#endif

const library& LIBRARY_NAME() {
  static const library calls{
      [](std::int64_t bytes) { ga::set_memory_limit(bytes); },
      [] { return ga::memory_stats().in_use; },
      [](std::int64_t count) { return ga::ones<int>(count); },
      [](ga::device_array<int>& array) { array = {}; },
      [](const ga::device_array<int>& array) { return ga::sum(array).item(); },
      [](ga::device_array<int>& array) { array += 1; },
  };
  return calls;
}
