#pragma once

#include <cstdint>

#include <gpuarray/functors/linalg/factors.hpp>
#include <gpuarray/ops/linalg/lu.hpp>

namespace GPUARRAY_NAMESPACE {
namespace linalg {

/// The determinant is `sign * exp(logabsdet)`. A singular matrix has 0 and minus infinity.
template <class T>
struct slogdet_result {
  device_array<T> sign;
  device_array<detail::real_t<T>> logabsdet;
};

}  // namespace linalg

namespace detail::solvers {

/// `logarithms` may be left empty.
template <class T>
void find_determinants(const char* name, const region& a, const region& values,
                       const region& logarithms) {
  const triangles lu = lu_of<T>(name, a);
  const region factors = flat_stack<T>(name, lu.lower);
  const region pivots = flat_stack<std::int32_t>(name, lu.pivots);
  for_each_position(name, values.shape,
                    {writing(values), writing(logarithms), reading(factors), reading(pivots)},
                    multiply_pivots<stored_t<T>>{
                        matrices_in<T>(factors), matrices_in<std::int32_t>(pivots),
                        first_element<stored_t<T>>(values),
                        logarithms.memory ? first_element<real_t<T>>(logarithms) : nullptr});
}

}  // namespace detail::solvers

namespace linalg {

template <operand A>
[[nodiscard]] auto det(const A& a) {
  namespace solvers = detail::solvers;
  using T = solvers::common_t<A>;
  const dims stack = solvers::square_shape("det", a.shape()).stack;
  const detail::region elements = solvers::input<T>("det", a);
  device_array<T> result(detail::uninitialized{"det"}, stack);
  solvers::find_determinants<T>("det", elements, region_of(result), {});
  return result;
}

template <operand A>
[[nodiscard]] auto slogdet(const A& a) {
  namespace solvers = detail::solvers;
  using T = solvers::common_t<A>;
  const dims stack = solvers::square_shape("slogdet", a.shape()).stack;
  const detail::region elements = solvers::input<T>("slogdet", a);
  const detail::uninitialized fresh{"slogdet"};
  slogdet_result<T> result{{fresh, stack}, {fresh, stack}};
  solvers::find_determinants<T>("slogdet", elements, region_of(result.sign),
                                region_of(result.logabsdet));
  return result;
}

}  // namespace linalg
}  // namespace GPUARRAY_NAMESPACE
