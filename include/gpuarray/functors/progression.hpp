#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include <gpuarray/formula/arithmetic.hpp>
#include <gpuarray/functors/typed.hpp>

// Evenly spaced values, for `arange` and `linspace`.
namespace GPUARRAY_NAMESPACE::detail {

/// `start + i * step`. Integers are exact; floating values are worked out in double, and rounded
/// where NumPy rounds them.
template <class T, class Wide>
struct progression {
  static constexpr const char* name = "arange";
  static constexpr bool pure = true;
  template <class Index>
  using signature = types<T, Index>;

  Wide start;
  Wide step;
  std::int64_t exact_at = 0;  // an index whose value must not suffer from rounding
  Wide exact_value = start;
  Wide parts = 1;  // divides the index, where `step / parts` would underflow

  GPUARRAY_DEVICE stored_t<T> operator()(std::int64_t i) const {
    using arithmetic::wrapping;
    const auto index = static_cast<Wide>(i);
    if constexpr (std::is_integral_v<Wide>) {
      return convert<stored_t<T>>(
          static_cast<Wide>(wrapping(start) + wrapping(index) * wrapping(step)));
    } else {
      const Wide steps = parts == 1 ? index : index / parts;
      const Wide value = i == exact_at ? exact_value : arithmetic::add(steps * step, start);
      return convert<stored_t<T>>(std::is_integral_v<T> ? std::floor(value) : value);
    }
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
