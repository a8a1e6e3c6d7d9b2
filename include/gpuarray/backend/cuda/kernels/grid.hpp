#pragma once

#include <gpuarray/backend/cuda/kernels/built_ins.hpp>

// Lets a kernel index its parameters at run time without copying them to local memory.
#if !(defined(__NVCC__) || defined(__CUDACC_RTC__)) || \
    (defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700)
#define GPUARRAY_GRID_CONSTANT const
#else
#define GPUARRAY_GRID_CONSTANT const __grid_constant__
#endif

namespace GPUARRAY_NAMESPACE::detail::backend {

inline constexpr int warp_size = 32;

/// The devices that are compiled for, oldest first.
#ifdef __CUDA_ARCH_LIST__
constexpr int architectures[] = {__CUDA_ARCH_LIST__};
#else
constexpr int architectures[] = {900};
#endif
constexpr int newest_architecture = architectures[sizeof architectures / sizeof(int) - 1];

/// The most that a kernel's parameters may take on all of them.
constexpr int parameter_bytes = architectures[0] >= 700 ? 32764 : 4096;

GPUARRAY_DEVICE void let_next_kernel_start() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// Programmatic dependent launch: lets the next kernel start its index arithmetic, then waits until
/// the previous one has ended. Every thread calls it before it touches global memory or returns.
GPUARRAY_DEVICE void wait_for_previous_kernel() {
  let_next_kernel_start();
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Brings memory into the L2 cache. Every write goes through that, so this may precede the wait.
GPUARRAY_DEVICE void prefetch([[maybe_unused]] const void* global) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(global));
#endif
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
