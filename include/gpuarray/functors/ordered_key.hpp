#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/formula/arithmetic.hpp>

// The form in which values travel for a minimum or maximum across processes.
namespace GPUARRAY_NAMESPACE::detail {

template <class T>
using wire_integer = std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>;

/// Values as signed integers in the same order. Neither MPI nor NCCL promises that NaN wins a
/// minimum or maximum, so it becomes the winning integer.
template <class T>
struct ordered_key {
  using key = wire_integer<T>;
  using value = compute_t<T>;
  static constexpr key unsigned_bias = std::is_unsigned_v<T> && sizeof(T) >= 4 ? lowest<key> : 0;

  /// Turns a value's bits into its key, or a key back into bits.
  GPUARRAY_FN static key flip(key bits) {
    return bits ^ (is_floating<T> && bits < 0 ? highest<key> : unsigned_bias);
  }

  struct encode {
    key nan;

    GPUARRAY_DEVICE key operator()(value x) const {
      if constexpr (is_floating<T>)
        return arithmetic::is_nan(x) ? nan : flip(bit_cast<key>(x));
      else
        return flip(convert<key>(x));
    }
  };

  struct decode {
    GPUARRAY_DEVICE value operator()(key x) const {
      if constexpr (is_floating<T>)
        return bit_cast<value>(flip(x));
      else
        return convert<value>(flip(x));
    }
  };
};

}  // namespace GPUARRAY_NAMESPACE::detail
