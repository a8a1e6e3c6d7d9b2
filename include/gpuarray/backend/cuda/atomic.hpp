#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/types/element.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

#ifdef __CUDACC__
/// The threads of this warp that are adding to `target` now.
GPUARRAY_DEVICE unsigned rivals_for([[maybe_unused]] const void* target,
                                    [[maybe_unused]] int lane) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  return __match_any_sync(__activemask(), reinterpret_cast<std::uintptr_t>(target));
#else
  return 1U << lane;
#endif
}

/// Adds by compare-and-swap on the word that holds a narrow element. Only one of several swaps at
/// once can succeed, so one thread swaps for its whole warp, and none if the sum changes nothing.
template <class T>
GPUARRAY_DEVICE void add_narrow(T* target, T value) {
  using bits = unsigned_of<sizeof(T)>;
  const int lane = static_cast<int>(threadIdx.x % 32);
  const unsigned rivals = rivals_for(target, lane);
  const int leader = __ffs(static_cast<int>(rivals)) - 1;
  const unsigned byte = reinterpret_cast<std::uintptr_t>(target) % 4;
  auto* const word = reinterpret_cast<unsigned*>(reinterpret_cast<char*>(target) - byte);
  unsigned seen = __shfl_sync(rivals, *static_cast<volatile unsigned*>(word), leader);
  for (;;) {
    const unsigned assumed = seen;
    const auto old = static_cast<bits>(assumed >> 8 * byte);
    auto total = bit_cast<T>(old);
    for (unsigned left = rivals; left != 0; left &= left - 1) {
      const auto next =
          __shfl_sync(rivals, unsigned{bit_cast<bits>(value)}, __ffs(static_cast<int>(left)) - 1);
      total = convert<T>(total + bit_cast<T>(static_cast<bits>(next)));
    }
    const unsigned change = old ^ bit_cast<bits>(total);
    if (change == 0) return;
    if (lane == leader) seen = atomicCAS(word, assumed, assumed ^ change << 8 * byte);
    seen = __shfl_sync(rivals, seen, leader);
    if (seen == assumed) return;
  }
}

/// For bools, floating types and unsigned integers, which serve the signed ones too.
template <class T>
GPUARRAY_DEVICE void atomic_add(T* target, T value) {
  if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    atomicAdd(reinterpret_cast<unsigned long long*>(target), value);
  } else if constexpr (sizeof(T) >= 4) {
    atomicAdd(target, value);
  } else {
    add_narrow(target, value);
  }
}

GPUARRAY_DEVICE void atomic_max(std::int64_t* target, std::int64_t value) {
  atomicMax(reinterpret_cast<long long*>(target), static_cast<long long>(value));
}
#else
// Only kernels call them.
template <class T>
void atomic_add(T* target, T value);
void atomic_max(std::int64_t* target, std::int64_t value);
#endif

}  // namespace GPUARRAY_NAMESPACE::detail::backend
