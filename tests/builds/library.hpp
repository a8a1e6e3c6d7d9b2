#pragma once

#include <cstdint>

#include <gpuarray/core.hpp>

/// Calls that run inside one shared library.
struct library {
  void (*set_memory_limit)(std::int64_t bytes);
  std::int64_t (*in_use)();
  gpuarray::device_array<int> (*ones)(std::int64_t count);
  void (*destroy)(gpuarray::device_array<int>& array);
  std::int64_t (*sum)(const gpuarray::device_array<int>& array);
  void (*increment)(gpuarray::device_array<int>& array);
};

[[gnu::visibility("default")]] const library& first();
[[gnu::visibility("default")]] const library& second();
