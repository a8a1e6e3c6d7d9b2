#pragma once

#include <gpuarray/backend/cuda/check.hpp>
#include <gpuarray/backend/memory_kind.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

inline constexpr const char* name = "cuda";

inline int device_count() {
  int count = 0;
  check(cudaGetDeviceCount(&count), "counting devices");
  return count;
}

inline int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "finding the current device");
  return device;
}

inline void set_device(int device) { check(cudaSetDevice(device), "selecting a device"); }

inline void synchronize_device() { check(cudaDeviceSynchronize(), "waiting for the device"); }

inline int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device), "reading a device attribute");
  return value;
}

/// 90 stands for 9.0.
inline int compute_capability(int device) {
  return 10 * attribute(cudaDevAttrComputeCapabilityMajor, device) +
         attribute(cudaDevAttrComputeCapabilityMinor, device);
}

inline memory_capacity capacity() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "reading the device's free memory");
  return {static_cast<std::int64_t>(free), static_cast<std::int64_t>(total)};
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
