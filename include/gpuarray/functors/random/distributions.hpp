#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include <gpuarray/functors/random/philox.hpp>
#include <gpuarray/types/element.hpp>

// A distribution turns a block of random bits into a `sample`: as many values as the bits allow.
namespace GPUARRAY_NAMESPACE::detail {

template <class T, int Size>
struct alignas(sizeof(T) * Size) sample {
  static constexpr int size = Size;
  T values[Size];
};

template <class T>
using floating_sample = sample<T, sizeof(philox_block) / sizeof(compute_t<T>)>;

GPUARRAY_DEVICE std::uint64_t long_word(const philox_block& bits, int i) {
  const int first = 2 * i;
  return std::uint64_t{bits.words[first + 1]} << 32 | bits.words[first];
}

/// The `i`th number in [0, 1) of a block. It is exact: a multiple of 2^-24, or of 2^-53.
template <class Real>
GPUARRAY_DEVICE Real fraction(const philox_block& bits, int i) {
  if constexpr (std::is_same_v<Real, float>) {
    return static_cast<float>(bits.words[i] >> 8) * 0x1p-24F;
  } else {
    return static_cast<double>(long_word(bits, i) >> 11) * 0x1p-53;
  }
}

template <class T>
struct uniform_distribution {
  using result = floating_sample<T>;

  compute_t<T> low;
  compute_t<T> width;
  compute_t<T> most;  // the last T below the upper bound, which rounding could otherwise reach

  GPUARRAY_DEVICE result operator()(const philox_block& bits) const {
    result drawn;
    for (int i = 0; i < result::size; ++i) {
      // Fused by name, so that every compiler and processor rounds alike.
      const auto value = std::fma(fraction<compute_t<T>>(bits, i), width, low);
      drawn.values[i] = convert<T>(value < most ? value : most);
    }
    return drawn;
  }
};

/// By the Box-Muller transform.
template <class T>
struct normal_distribution {
  using result = floating_sample<T>;
  using real = compute_t<T>;

  real mean;
  real stddev;

  GPUARRAY_DEVICE result operator()(const philox_block& bits) const {
    constexpr auto full_turn = static_cast<real>(6.283185307179586);
    result drawn;
    for (int i = 0; i < result::size; i += 2) {
      const real radius = stddev * std::sqrt(-2 * std::log(1 - fraction<real>(bits, i)));
      const real angle = full_turn * fraction<real>(bits, i + 1);
      drawn.values[i] = convert<T>(mean + radius * std::cos(angle));
      drawn.values[i + 1] = convert<T>(mean + radius * std::sin(angle));
    }
    return drawn;
  }
};

/// Scales a fraction of 64 bits, or 128 for 64-bit types, so that no value is more likely than
/// another by more than one part in 2^32.
template <class T>
struct integer_distribution {
  using result = sample<T, sizeof(T) == 8 ? 1 : 2>;

  std::uint64_t low;  // wraps if negative
  std::uint64_t count;

  GPUARRAY_DEVICE result operator()(const philox_block& bits) const {
    result drawn;
    for (int i = 0; i < result::size; ++i) {
      __uint128_t scaled = __uint128_t{long_word(bits, i)} * count;
      if constexpr (result::size == 1) scaled += __uint128_t{long_word(bits, 1)} * count >> 64;
      drawn.values[i] = static_cast<T>(low + static_cast<std::uint64_t>(scaled >> 64));
    }
    return drawn;
  }
};

/// A random bijection of the integers below `size`, which needs no sort and no memory: a Feistel
/// network on a power of two, applied again until the value falls in range.
class shuffle {
 public:
  static constexpr int blocks = 4;  // of keys

  GPUARRAY_FN shuffle(std::int64_t size, const philox_sequence& bits) : size_(size) {
    // Such a network makes only even permutations, and mixes few bits slowly: leave room to spare.
    int width = 8;
    while (std::uint64_t{1} << width < size_ + 2) ++width;
    right_bits_ = width / 2;
    left_bits_ = width - right_bits_;
    for (int i = 0; i < blocks; ++i) keys_[i] = bits[i];
  }

  GPUARRAY_DEVICE std::int64_t operator()(std::int64_t index) const {
    auto value = static_cast<std::uint64_t>(index);
    do {
      auto left = static_cast<std::uint32_t>(value >> right_bits_);
      auto right = static_cast<std::uint32_t>(value - (std::uint64_t{left} << right_bits_));
      for (const philox_block& key : keys_) {
        for (int i = 0; i < 4; i += 2) {
          left ^= mix(right ^ key.words[i]) >> (32 - left_bits_);
          right ^= mix(left ^ key.words[i + 1]) >> (32 - right_bits_);
        }
      }
      value = std::uint64_t{left} << right_bits_ | right;
    } while (value >= size_);
    return static_cast<std::int64_t>(value);
  }

 private:
  /// Makes the high bits depend on all bits.
  GPUARRAY_DEVICE static std::uint32_t mix(std::uint32_t x) {
    x = (x ^ x >> 16) * 0xd2511f53U;
    return (x ^ x >> 15) * 0xcd9e8d57U;
  }

  std::uint64_t size_;
  int left_bits_;
  int right_bits_;
  philox_block keys_[blocks];
};

}  // namespace GPUARRAY_NAMESPACE::detail
