#pragma once

#include <cmath>
#include <cstdint>

#include <gpuarray/functors/progression.hpp>

// Elements that follow from their index alone.
namespace GPUARRAY_NAMESPACE::detail {

template <class T>
struct powers {
  static constexpr const char* name = "logspace";
  static constexpr bool pure = true;
  template <class Index>
  using signature = types<T, Index>;

  progression<double, double> exponents;
  double base;

  GPUARRAY_DEVICE double at(std::int64_t i) const {
    const double exponent = exponents(i);
    const double value = std::pow(base, exponent);
    // A whole power that came out a last bit short would truncate to the integer below.
    const bool is_whole =
        exponent >= 0 && exponent == std::rint(exponent) && base == std::rint(base);
    return is_whole ? std::rint(value) : value;
  }

  GPUARRAY_DEVICE stored_t<T> operator()(std::int64_t i) const {
    return convert<stored_t<T>>(at(i));
  }
};

template <class T>
struct powers_between : powers<T> {
  static constexpr const char* name = "geomspace";

  double start;
  double stop;

  GPUARRAY_DEVICE stored_t<T> operator()(std::int64_t i) const {
    if (i == 0) return convert<stored_t<T>>(start);
    return convert<stored_t<T>>(i == this->exponents.exact_at ? stop
                                                              : std::copysign(this->at(i), start));
  }
};

/// `mean + first * cos(angle) + second * cos(2 * angle)`, for angles from -pi to pi.
template <class T>
struct cosine_sum {
  static constexpr const char* name = "window";
  static constexpr bool pure = true;
  template <class Index>
  using signature = types<T, Index>;

  std::int64_t gaps;
  double mean;
  double first;
  double second;

  GPUARRAY_DEVICE T operator()(std::int64_t i) const {
    if (gaps == 0) return convert<T>(1);
    const double angle =
        arithmetic::pi<double> * static_cast<double>(2 * i - gaps) / static_cast<double>(gaps);
    const double sum = arithmetic::add(mean, first * std::cos(angle));
    return convert<T>(second == 0 ? sum : arithmetic::add(sum, second * std::cos(2 * angle)));
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
