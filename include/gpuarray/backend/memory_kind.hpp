#pragma once

#include <cstdint>

#include <gpuarray/support/config.hpp>

namespace GPUARRAY_NAMESPACE {

enum class memory_kind : std::uint8_t { device, managed, pinned };

/// Hints for managed memory.
enum class advice : std::uint8_t {
  none,           ///< takes back the others
  read_mostly,    ///< host and device each keep a copy until one of them writes
  prefer_device,  ///< pages stay on the device where the host can read them there
  prefer_host,    ///< pages stay on the host, and kernels read them over the bus
};

/// A device's memory in bytes, whoever uses it.
struct memory_capacity {
  std::int64_t free = 0;
  std::int64_t total = 0;
};

}  // namespace GPUARRAY_NAMESPACE
