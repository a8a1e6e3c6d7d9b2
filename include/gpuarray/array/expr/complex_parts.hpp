#pragma once

#include <type_traits>
#include <utility>

#include <gpuarray/array/device_view.hpp>
#include <gpuarray/array/expr/compare.hpp>
#include <gpuarray/array/expr/representation.hpp>
#include <gpuarray/functors/complex_parts.hpp>

// Between complex operands and their real parts. As in NumPy, a real operand counts as complex with
// an imaginary part of 0.
namespace GPUARRAY_NAMESPACE {
namespace detail {

/// The same memory as real numbers. Part 0 is the real one, and part 1 the imaginary one.
inline region one_part(region elements, int part) {
  elements.itemsize /= 2;
  elements.offset = 2 * elements.offset + part;
  for (std::int64_t& stride : elements.strides) stride *= 2;
  return elements;
}

/// Both of them, along a new last axis.
inline region both_parts(const region& elements) {
  region parts = one_part(elements, 0);
  parts.add_axis(2, 1);
  return parts;
}

template <class E>
auto squared_sizes(const E& e) {
  return detail::apply(squared_size{}, e);
}

template <int Part, class E>
auto part(E&& e) {
  using T = value_t<E>;
  if constexpr (in_memory<E> && is_complex<T>) {
    using viewed = std::conditional_t<writable<E>, real_t<T>, const real_t<T>>;
    return device_view<viewed>(one_part(region_of(e), Part));
  } else if constexpr (in_memory<E> && Part == 0) {
    return view_of(e);
  } else {
    return detail::apply(part_of<Part>{}, std::forward<E>(e));
  }
}

/// The variance of complex numbers is the sum of those of their parts, which share a pass.
template <bool TakesRoot, class E, class Variance>
auto variance_by_parts(const E& e, const Variance& variance_of) {
  auto both = variance_of(detail::apply(part_or_nan<0>{}, e)) +
              variance_of(detail::apply(part_or_nan<1>{}, e));
  if constexpr (TakesRoot) {
    return gpuarray::sqrt(std::move(both));
  } else {
    return both;
  }
}

}  // namespace detail

/// A view of an array's or a view's memory, and lazy for an expression.
template <operand E>
auto real(E&& e) {
  return detail::part<0>(std::forward<E>(e));
}

template <operand E>
auto imag(E&& e) {
  return detail::part<1>(std::forward<E>(e));
}

template <operand E>
auto conj(E&& e) {
  return detail::apply(detail::conjugate{}, std::forward<E>(e));
}

namespace detail {

/// A real operand stays as it is, so that one in memory needs no copy.
template <class E>
decltype(auto) conjugate_if_complex(E&& e) {
  if constexpr (is_complex<value_t<E>>) {
    return gpuarray::conj(std::forward<E>(e));
  } else {
    return std::forward<E>(e);
  }
}

}  // namespace detail

/// The complex numbers of these sizes and angles.
template <class Size, class Angle>
  requires detail::arguments<Size, Angle>
auto polar(Size&& size, Angle&& angle) {
  return detail::apply(detail::from_polar{}, std::forward<Size>(size), std::forward<Angle>(angle));
}

namespace since_0_2 {

/// In radians, from -pi to pi.
template <operand E>
auto angle(E&& e) {
  return detail::apply(detail::angle_of{}, std::forward<E>(e));
}

}  // namespace since_0_2
}  // namespace GPUARRAY_NAMESPACE
