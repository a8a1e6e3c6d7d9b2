#pragma once

#include <type_traits>

#include <gpuarray/types/element.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Turns the bits of an element into an unsigned key that sorts as the element should: the zeros
/// are equal, and so are all NaNs, which come last. Types of one size share it, and its kernels.
template <class Bits>
struct key_order {
  static constexpr Bits all = highest<Bits>;
  static constexpr Bits sign = all - all / 2;

  Bits infinity;  ///< 0 for integers
  Bits flipped;

  [[nodiscard]] key_order reversed() const { return {infinity, static_cast<Bits>(~flipped)}; }

  GPUARRAY_FN Bits operator()(Bits bits) const {
    if (infinity == 0) return bits ^ flipped;
    const Bits size = bits & (sign - 1);
    if (size > infinity) return all ^ flipped;
    return static_cast<Bits>(bits >= sign ? sign - size : sign + size) ^ flipped;
  }

  [[nodiscard]] GPUARRAY_FN bool is_negative_nan(Bits bits) const {
    return infinity != 0 && bits > (sign | infinity);
  }
};

template <class T>
using bits_t = unsigned_of<sizeof(T)>;

template <element T>
key_order<bits_t<T>> ascending() {
  if constexpr (is_floating<T>) {
    return {bit_cast<bits_t<T>>(convert<T>(highest<float>)), 0};
  } else {
    return {0, std::is_signed_v<T> ? key_order<bits_t<T>>::sign : bits_t<T>{0}};
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail
