#pragma once

#include <cmath>
#include <type_traits>

#include <gpuarray/functors/complex_forms.hpp>

// Between complex numbers and their real parts.
namespace GPUARRAY_NAMESPACE::detail {

template <bool Cheap, template <class> class Rule, template <class> class Result = Rule>
struct for_any_number : uniform<Cheap, Rule, Result> {
  static constexpr bool takes_complex = true;
};

template <int Part>
struct part_of : for_any_number<true, std::type_identity_t, real_t> {
  static constexpr const char* name = Part == 0 ? "real" : "imag";

  template <class T>
  GPUARRAY_DEVICE real_t<T> operator()(T z) const {
    if constexpr (is_complex<T>) {
      return Part == 0 ? z.real() : z.imag();
    } else {
      return Part == 0 ? z : T{0};
    }
  }
};

struct conjugate : for_any_number<true, std::type_identity_t> {
  static constexpr const char* name = "conj";

  template <class T>
  GPUARRAY_DEVICE T operator()(T z) const {
    if constexpr (is_complex<T>) z.imag(-z.imag());
    return z;
  }
};

template <class T>
using angle_t = real_t<floating_t<T>>;

struct angle_of : for_any_number<false, floating_t, angle_t> {
  static constexpr const char* name = "angle";

  template <class Z>
  GPUARRAY_DEVICE auto operator()(Z z) const {
    return std::atan2(part_of<1>{}(z), part_of<0>{}(z));
  }
};

template <class T>
using polar_part_t = real_t<complex_t<T>>;

struct from_polar : uniform<false, polar_part_t, complex_t> {
  static constexpr const char* name = "polar";

  template <class R>
  GPUARRAY_DEVICE device_complex<R> operator()(R size, R angle) const {
    return {size * std::cos(angle), angle == 0 ? angle : size * std::sin(angle)};
  }
};

struct squared_size : for_any_number<true, std::type_identity_t, real_t> {
  static constexpr const char* name = "norm";

  template <class Z>
  GPUARRAY_DEVICE auto operator()(Z z) const {
    return gpuarray::norm(z);
  }
};

/// A part is NaN where the other is, so that a reduction which passes over NaN skips both.
template <int Part>
struct part_or_nan : part_of<Part> {
  template <class R>
  GPUARRAY_DEVICE R operator()(device_complex<R> z) const {
    return arithmetic::is_nan(z) ? R{NAN} : part_of<Part>::operator()(z);
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
