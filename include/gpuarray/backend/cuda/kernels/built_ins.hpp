#pragma once

#include <cstddef>

#include <gpuarray/support/config.hpp>

// CUDA's built-ins. With gpuarray::jit the host compiler reads the kernels too, for their arguments
// and constants. It never instantiates one, so it needs only declarations.
namespace GPUARRAY_NAMESPACE::detail::backend {

#ifdef __CUDACC__
namespace built_in {
using ::max;
using ::min;
}  // namespace built_in
#else
// They have a namespace of their own, since at file scope they would capture a user's calls.
namespace built_in {
int max(int a, int b);
int min(int a, int b);
}  // namespace built_in

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
#ifndef __launch_bounds__
#define __launch_bounds__(...)
#endif

extern const uint3 threadIdx, blockIdx, blockDim, gridDim;

void __syncthreads();
int __syncthreads_or(int predicate);
void __syncwarp(unsigned lanes = ~0U);
void __threadfence();
unsigned __ballot_sync(unsigned lanes, int predicate);
template <class T>
T __shfl_sync(unsigned lanes, T value, int source, int width = 32);
template <class T>
T __shfl_xor_sync(unsigned lanes, T value, int distance, int width = 32);
int __ffs(int bits);
unsigned __umulhi(unsigned a, unsigned b);
std::size_t __cvta_generic_to_shared(const void* address);
std::size_t __cvta_generic_to_global(const void* address);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
#endif

}  // namespace GPUARRAY_NAMESPACE::detail::backend
