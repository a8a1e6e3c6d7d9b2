#pragma once

// 10000 * major + 100 * minor + patch.
#define GPUARRAY_VERSION 200  // NOLINT(modernize-macro-to-enum): it is for #if

// The CMake targets name the back end; without them the compiler decides.
#if defined(GPUARRAY_BACKEND_CUDA) && defined(GPUARRAY_BACKEND_CPU)
#error "gpuarray: link either gpuarray::cuda or gpuarray::cpu, not both"
#elif !defined(GPUARRAY_BACKEND_CUDA) && !defined(GPUARRAY_BACKEND_CPU)
#ifdef __NVCC__
#define GPUARRAY_BACKEND_CUDA 1
#else
#define GPUARRAY_BACKEND_CPU 1
#endif
#endif

// Each back end has its own tagged namespace, so that mixing them fails to link.
#ifdef GPUARRAY_BACKEND_CUDA
#define GPUARRAY_NAMESPACE gpuarray::inline on_cuda
namespace gpuarray {
inline namespace on_cuda __attribute__((abi_tag("cuda"))) {}
}  // namespace gpuarray
#else
#define GPUARRAY_NAMESPACE gpuarray::inline on_cpu
namespace gpuarray {
inline namespace on_cpu __attribute__((abi_tag("cpu"))) {}
}  // namespace gpuarray
#endif

// GPUARRAY_FN marks a functor or lambda for `map` and `reduce`. The path that calls functors is
// GPUARRAY_DEVICE: from __host__ __device__ code, nvcc turns a host-only call into an empty kernel.
#if defined(GPUARRAY_BACKEND_CUDA) && defined(__CUDACC__)
#define GPUARRAY_FN __host__ __device__
#define GPUARRAY_DEVICE __device__ __forceinline__
#else
#define GPUARRAY_FN
#define GPUARRAY_DEVICE __attribute__((always_inline)) inline
#endif

// A .cpp file of a CUDA build moves strided views without kernels. The functions that choose are
// tagged there, so that the linker cannot hand a .cu file the slower body.
#if defined(GPUARRAY_BACKEND_CUDA) && !defined(__CUDACC__)
#define GPUARRAY_HAS_KERNELS false
#define GPUARRAY_KERNELS_OPTIONAL __attribute__((abi_tag("without_kernels")))
#else
#define GPUARRAY_HAS_KERNELS true
#define GPUARRAY_KERNELS_OPTIONAL
#endif

// One instance for the process, also among shared libraries that hide their symbols.
#define GPUARRAY_SHARED __attribute__((visibility("default")))

namespace GPUARRAY_NAMESPACE {

inline constexpr int max_rank = 8;

}  // namespace GPUARRAY_NAMESPACE
