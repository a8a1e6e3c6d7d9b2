#pragma once

#include <cuda.h>

#include <gpuarray/backend/cuda/entry_point.hpp>

namespace GPUARRAY_NAMESPACE::detail {

using backend::check_driver;

/// Only the driver can launch both a `__global__` function and code from NVRTC on CUDA 12.2.
struct driver_calls {
#define GPUARRAY_DRIVER_CALL(member, symbol) \
  decltype(symbol)* const member = backend::entry_point<decltype(symbol)>(#symbol)
  GPUARRAY_DRIVER_CALL(load_module, cuModuleLoadData);
  GPUARRAY_DRIVER_CALL(unload_module, cuModuleUnload);
  GPUARRAY_DRIVER_CALL(find_function, cuModuleGetFunction);
  GPUARRAY_DRIVER_CALL(get_attribute, cuFuncGetAttribute);
  GPUARRAY_DRIVER_CALL(set_attribute, cuFuncSetAttribute);
  GPUARRAY_DRIVER_CALL(launch, cuLaunchKernel);
#undef GPUARRAY_DRIVER_CALL
};

inline const driver_calls& driver() {
  static const driver_calls calls{};
  return calls;
}

}  // namespace GPUARRAY_NAMESPACE::detail
