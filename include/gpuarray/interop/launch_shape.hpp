#pragma once

#include <cstdint>
#include <string>

#include <gpuarray/backend/cuda/device.hpp>
#include <gpuarray/interop/driver.hpp>
#include <gpuarray/shape/dims.hpp>

namespace GPUARRAY_NAMESPACE {

/// A grid or a block: a `dim3`, or one to three integers. Unlike `dim3` it truncates none of them.
struct launch_extent {
  launch_extent(const dim3& extent) : x(extent.x), y(extent.y), z(extent.z) {}

  template <detail::integer X, detail::integer Y = int, detail::integer Z = int>
  launch_extent(X width, Y height = 1, Z depth = 1)
      : x(detail::to_index(width)), y(detail::to_index(height)), z(detail::to_index(depth)) {}

  friend std::string to_string(const launch_extent& extent) {
    return to_string(dims{extent.x, extent.y, extent.z});
  }

  std::int64_t x;
  std::int64_t y;
  std::int64_t z;
};

/// What goes between `<<<` and `>>>`, less the stream.
struct launch_shape {
  launch_extent grid;
  launch_extent block;
  std::int64_t shared_bytes = 0;  ///< dynamic shared memory for each block
};

namespace detail {

/// The limits are the same on every GPU that CUDA 12 supports.
inline void check_extent(const char* name, const char* what, const launch_extent& extent,
                         const launch_extent& most) {
  const auto check_axis = [&](const char* axis, std::int64_t count, std::int64_t limit) {
    if (count >= 1 && count <= limit) return;
    throw value_error(message(name, ": the ", what, " ", extent, " has ", axis, " = ", count,
                              ", which must be from 1 to ", limit));
  };
  check_axis("x", extent.x, most.x);
  check_axis("y", extent.y, most.y);
  check_axis("z", extent.z, most.z);
}

inline int attribute_of(CUfunction kernel, CUfunction_attribute which) {
  int value = 0;
  check_driver(driver().get_attribute(&value, which, kernel), "reading a kernel's limits");
  return value;
}

/// A kernel gets more than 48 KiB only if that is asked for.
inline void allow_shared_memory(const char* name, CUfunction kernel, std::int64_t bytes) {
  constexpr auto allowance = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  if (bytes == 0 || (bytes > 0 && bytes <= attribute_of(kernel, allowance))) return;
  const int most =
      backend::attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, backend::current_device()) -
      attribute_of(kernel, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  if (bytes < 0 || bytes > most) {
    throw value_error(
        message(name, ": ", bytes, " bytes of dynamic shared memory must be from 0 to ", most));
  }
  check_driver(driver().set_attribute(kernel, allowance, most), "allowing more shared memory");
}

/// CUDA itself would say no more than "invalid argument".
inline void admit_shape(const char* name, CUfunction kernel, const launch_shape& shape) {
  check_extent(name, "grid", shape.grid, {INT32_MAX, 65535, 65535});
  check_extent(name, "block", shape.block, {1024, 1024, 64});
  const std::int64_t threads = shape.block.x * shape.block.y * shape.block.z;
  const int most = attribute_of(kernel, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  if (threads > most) {
    throw value_error(message(name, ": the block ", shape.block, " has ", threads,
                              " threads, but this kernel allows at most ", most));
  }
  allow_shared_memory(name, kernel, shape.shared_bytes);
}

}  // namespace detail
}  // namespace GPUARRAY_NAMESPACE
