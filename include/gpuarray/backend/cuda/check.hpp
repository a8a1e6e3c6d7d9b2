#pragma once

#include <cuda_runtime_api.h>

#include <gpuarray/support/errors.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// Clears a handled failure, which the next CUB call or user's check would take for its own.
inline bool succeeded(cudaError_t status) noexcept {
  if (status != cudaSuccess) cudaGetLastError();
  return status == cudaSuccess;
}

[[noreturn, gnu::cold]] GPUARRAY_PREBUILT void fail(cudaError_t status, const char* attempt) {
  const std::string cause =
      message(attempt, ": ", cudaGetErrorString(status), " (", cudaGetErrorName(status), ")");
  switch (status) {
    case cudaErrorMemoryAllocation:
      throw out_of_memory(cause);
    case cudaErrorNoDevice:
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
      throw device_error(message("no usable GPU: ", cause,
                                 ". For the CPU back end, link gpuarray::cpu, configure with "
                                 "-DGPUARRAY_BACKEND=cpu, or compile with plain g++"),
                         status);
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
      throw device_error(message(cause,
                                 ". Compile for this GPU, with -arch=native or "
                                 "-DCMAKE_CUDA_ARCHITECTURES=native"),
                         status);
    default:
      throw device_error(cause, status);
  }
}

inline void check(cudaError_t status, const char* attempt) {
  if (!succeeded(status)) fail(status, attempt);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
