#pragma once

#include <cuda.h>

#include <gpuarray/backend/cuda/check.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// A function of the driver API as CUDA 12.0 defined it. The runtime finds it, so that programs
/// need not link libcuda and still start on a machine without one.
template <class Function>
Function* entry_point(const char* symbol) {
  void* address = nullptr;
#if CUDART_VERSION >= 12050
  check(cudaGetDriverEntryPointByVersion(symbol, &address, 12000, cudaEnableLegacyStream), symbol);
#else
  check(cudaGetDriverEntryPoint(symbol, &address, cudaEnableLegacyStream), symbol);
#endif
  if (address == nullptr) fail(cudaErrorCallRequiresNewerDriver, symbol);
  return reinterpret_cast<Function*>(address);
}

/// The driver and the runtime number their errors alike.
inline void check_driver(CUresult status, const char* attempt) {
  if (status != CUDA_SUCCESS) fail(static_cast<cudaError_t>(status), attempt);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
