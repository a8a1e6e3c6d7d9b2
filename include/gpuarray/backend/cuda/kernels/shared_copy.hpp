#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/kernels/built_ins.hpp>
#include <gpuarray/types/element.hpp>

// Copies from global to shared memory. From compute capability 8.0 on, those that change no bits
// pass through no register, so that a thread can have any number of them in flight.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// Hides from the compiler how a pointer to global memory was computed. It would otherwise work out
/// each later address from the indices again, at several times the instructions of a step.
template <class T>
GPUARRAY_DEVICE T* settled(T* address) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+l"(address));
  __builtin_assume(__isGlobal(address));
#endif
  return address;
}

/// Starts to copy one value.
template <class T>
GPUARRAY_DEVICE void start_copy(T* shared, const T* global) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (sizeof(T) >= 4) {
    const auto to = static_cast<unsigned>(__cvta_generic_to_shared(shared));
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to), "l"(global), "n"(sizeof(T))
                 : "memory");
  } else
#endif
  {
    *shared = *global;
  }
}

/// Starts to copy `Count` elements that lie a step apart, converting each. Two types of one size
/// must differ only in their sign.
template <int Count, class To, class From>
GPUARRAY_DEVICE void copy_to_shared(To* to, int to_step, const From* from, std::int64_t from_step) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (sizeof(To) == sizeof(From)) {
    auto cell = static_cast<unsigned>(__cvta_generic_to_shared(to));
    auto source = __cvta_generic_to_global(from);
    GPUARRAY_UNROLL
    for (int k = 0; k < Count;
         ++k, cell += to_step * sizeof(To), source += from_step * sizeof(To)) {
      // As outputs, the addresses are settled too.
      asm volatile("cp.async.ca.shared.global [%0], [%1], %2;"
                   : "+r"(cell), "+l"(source)
                   : "n"(sizeof(To))
                   : "memory");
    }
  } else
#endif
  {
    From values[Count];
    GPUARRAY_UNROLL
    for (int k = 0; k < Count; ++k, from = settled(from + from_step)) values[k] = *from;
    GPUARRAY_UNROLL
    for (int k = 0; k < Count; ++k, to += to_step) *to = convert<To>(values[k]);
  }
}

/// Waits for this thread's copies.
GPUARRAY_DEVICE void wait_for_own_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// Waits for the copies of the whole block. Every thread must call it.
GPUARRAY_DEVICE void wait_for_shared_copies() {
  wait_for_own_copies();
  __syncthreads();
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
