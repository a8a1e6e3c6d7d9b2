#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/types/element.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

#ifdef __CUDACC__
/// For bools, floating types and unsigned integers, which serve the signed ones too.
template <class T>
GPUARRAY_DEVICE void atomic_add(T* target, T value) {
  if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    atomicAdd(reinterpret_cast<unsigned long long*>(target), value);
  } else if constexpr (sizeof(T) >= 4) {
    atomicAdd(target, value);
  } else {
    // Narrow types change their part of the word that holds them.
    using bits = unsigned_of<sizeof(T)>;
    const unsigned byte = reinterpret_cast<std::uintptr_t>(target) % 4;
    auto* const word = reinterpret_cast<unsigned*>(reinterpret_cast<char*>(target) - byte);
    unsigned seen = *word;
    unsigned assumed = 0;
    do {
      assumed = seen;
      const auto old = static_cast<bits>(seen >> 8 * byte);
      const unsigned change = old ^ bit_cast<bits>(convert<T>(bit_cast<T>(old) + value));
      seen = atomicCAS(word, assumed, assumed ^ change << 8 * byte);
    } while (seen != assumed);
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
