#pragma once

// g++ and clang go on after #error, for thousands of lines. A missing file stops them.
#if __cplusplus <= 201703L
#include <gpuarray needs C++20, so compile with -std=c++20>
#endif

#if (__FINITE_MATH_ONLY__ || defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || \
     defined(__RECIPROCAL_MATH__)) &&                                                   \
    !defined(GPUARRAY_ALLOW_FAST_MATH)
#warning \
    "gpuarray: -ffast-math, -Ofast, -ffinite-math-only and -funsafe-math-optimizations give \
wrong results for NaN, infinity and large values. Add -fno-fast-math, or accept that with \
-DGPUARRAY_ALLOW_FAST_MATH"
#endif

#include <cstddef>  // for the standard library's macros

// 10000 * major + 100 * minor + patch.
#define GPUARRAY_VERSION 200  // NOLINT(modernize-macro-to-enum): it is for #if

// The CMake targets name the back end; without them the compiler decides.
#if defined(GPUARRAY_BACKEND_CUDA) && defined(GPUARRAY_BACKEND_CPU)
#error "gpuarray: link either gpuarray::cuda or gpuarray::cpu, not both"
#elif !defined(GPUARRAY_BACKEND_CUDA) && !defined(GPUARRAY_BACKEND_CPU)
#ifdef __NVCC__
#define GPUARRAY_BACKEND_CUDA 1
#else
#if defined(__HIPCC__) || defined(__HIP__) || defined(__CUDACC__) || defined(__CUDA__) || \
    defined(SYCL_LANGUAGE_VERSION)
#warning \
    "gpuarray: the GPU back end needs nvcc, so with this compiler arrays live on the CPU. \
Accept that with -DGPUARRAY_BACKEND_CPU"
#endif
#define GPUARRAY_BACKEND_CPU 1
#endif
#endif

// Each back end, version and CUDA version has its own tagged namespace. So libraries that differ in
// one share no state, and passing an array between them fails to link.
#define GPUARRAY_PASTE(a, b, c, d) a##b##c##d
#define GPUARRAY_JOIN(a, b, c, d) GPUARRAY_PASTE(a, b, c, d)
#define GPUARRAY_QUOTE(name) #name
#define GPUARRAY_TAG(name) __attribute__((abi_tag(GPUARRAY_QUOTE(name))))

#ifdef GPUARRAY_BACKEND_CUDA
#include <cuda_runtime_api.h>
#define GPUARRAY_ABI GPUARRAY_JOIN(cuda, CUDART_VERSION, _v, GPUARRAY_VERSION)
#else
#define GPUARRAY_ABI GPUARRAY_JOIN(cpu, , _v, GPUARRAY_VERSION)
#endif

#define GPUARRAY_NAMESPACE gpuarray::inline GPUARRAY_ABI
namespace gpuarray {
inline namespace GPUARRAY_ABI GPUARRAY_TAG(GPUARRAY_ABI) {}
}  // namespace gpuarray

// GPUARRAY_FN marks a functor or lambda for `map` and `reduce`. The path that calls functors is
// GPUARRAY_DEVICE: from __host__ __device__ code, nvcc turns a host-only call into an empty kernel.
#if defined(GPUARRAY_BACKEND_CUDA) && defined(__CUDACC__)
#define GPUARRAY_FN __host__ __device__
#define GPUARRAY_DEVICE __device__ __forceinline__
#define GPUARRAY_DEVICE_RARELY __device__ __noinline__
#else
#define GPUARRAY_FN
#define GPUARRAY_DEVICE __attribute__((always_inline)) inline
#define GPUARRAY_DEVICE_RARELY __attribute__((noinline))
#endif

// For loops that both back ends run. On the GPU only an unrolled one keeps its arrays in registers.
#ifdef __CUDA_ARCH__
#define GPUARRAY_UNROLL _Pragma("unroll")
#define GPUARRAY_KEEP_LOOP _Pragma("unroll 1")
#else
#define GPUARRAY_UNROLL
#define GPUARRAY_KEEP_LOOP
#endif

#if defined(__SANITIZE_ADDRESS__)
#define GPUARRAY_HAS_ADDRESS_SANITIZER true
#elif defined(__clang__)
#define GPUARRAY_HAS_ADDRESS_SANITIZER __has_feature(address_sanitizer)
#else
#define GPUARRAY_HAS_ADDRESS_SANITIZER false
#endif

// With gpuarray::jit, NVRTC compiles the kernels of a file that nvcc does not.
#if defined(GPUARRAY_JIT) && !defined(__CUDACC__)
#define GPUARRAY_USES_NVRTC true
#else
#define GPUARRAY_USES_NVRTC false
#endif

// Otherwise a .cpp file of a CUDA build moves strided views without kernels. The functions that
// choose are tagged there, so that the linker cannot hand a .cu file the slower body.
#if defined(GPUARRAY_BACKEND_CUDA) && !defined(__CUDACC__) && !GPUARRAY_USES_NVRTC
#define GPUARRAY_HAS_KERNELS false
#define GPUARRAY_KERNELS_OPTIONAL __attribute__((abi_tag("without_kernels")))
#else
#define GPUARRAY_HAS_KERNELS true
#define GPUARRAY_KERNELS_OPTIONAL
#endif

// A large function that is no template. The library behind gpuarray::jit holds it, which spares g++
// 40% of a small file's time. `gnu_inline` emits no code, and `optimize` stops inlining, since g++
// refuses `noinline` beside it. A file whose standard types differ from the library's has its own.
#ifdef GPUARRAY_BUILDS_JIT_LIBRARY
#define GPUARRAY_PREBUILT __attribute__((noinline, used)) inline
#elif GPUARRAY_USES_NVRTC && !defined(__clang__) && _GLIBCXX_USE_CXX11_ABI && \
    !defined(_GLIBCXX_DEBUG)
#define GPUARRAY_PREBUILT __attribute__((gnu_inline, optimize(0))) inline
#elif defined(__clang__)
#define GPUARRAY_PREBUILT __attribute__((noinline)) inline
#else
// At -O3, g++ would compile a copy for each constant argument.
#define GPUARRAY_PREBUILT __attribute__((noinline, noclone)) inline
#endif

// One instance for the process, also among shared libraries that hide their symbols. Keep it
// in a static variable of a function: those are what cmake/package/shared_state.list exports.
#define GPUARRAY_SHARED __attribute__((visibility("default")))

namespace GPUARRAY_NAMESPACE {

inline constexpr int max_rank = 8;

// Argument-dependent lookup does not search here, so these functions never capture a user's call.
namespace since_0_2 {}
using namespace since_0_2;

}  // namespace GPUARRAY_NAMESPACE
