#pragma once

#include <type_traits>

#include <gpuarray/array/regions.hpp>
#include <gpuarray/functors/polynomial.hpp>

namespace GPUARRAY_NAMESPACE {

namespace since_0_2 {

/// A new array of the polynomial's values at `x`. The coefficient of the highest power comes first.
template <operand P, detail::operand_or_scalar X>
[[nodiscard]] auto polyval(const P& p, const X& x) {
  using namespace detail;
  using given = typename argument_type<X>::type;
  using T = promoted_t<value_t<P>, given>;
  using point = std::conditional_t<scalar<X>, T, given>;
  constexpr const char* name = "polyval";
  if (p.ndim() != 1) {
    throw shape_error(message(name, ": coefficients of shape ", p.shape(), " are not of one axis"));
  }
  const region points = [&] {
    if constexpr (scalar<X>) {
      return stored_as<T>(name, x);
    } else {
      return contiguous(name, x);
    }
  }();
  const region table = contiguous(name, p);
  device_array<T> result(uninitialized{name}, points.shape);
  for_each_position(name, points.shape,
                    {writing(region_of(result)), reading(table), reading(points)},
                    evaluate_polynomial<stored_t<T>, stored_t<value_t<P>>, stored_t<point>>{
                        first_element<const value_t<P>>(table), p.size(),
                        first_element<const point>(points), first_element<T>(region_of(result))});
  return result;
}

}  // namespace since_0_2
}  // namespace GPUARRAY_NAMESPACE
