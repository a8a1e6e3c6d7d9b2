#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include <gpuarray/array/expr/complex_parts.hpp>
#include <gpuarray/functors/statistics/correlation.hpp>
#include <gpuarray/ops/algorithm.hpp>
#include <gpuarray/ops/products/linear_algebra.hpp>

namespace GPUARRAY_NAMESPACE {

struct cov_options {
  bool rowvar = true;  ///< whether a variable is a row, and not a column
  bool bias = false;   ///< makes `ddof` default to 0, and not 1
  std::optional<std::int64_t> ddof = std::nullopt;
};

struct corrcoef_options {
  bool rowvar = true;
};

namespace detail {

/// A matrix with a row for each variable.
template <class E>
device_view<const value_t<E>> variables_in(const char* name, const E& e, bool are_rows) {
  if (e.ndim() > 2)
    throw shape_error(message(name, ": shape ", e.shape(), " has more than two axes"));
  return rearranged(e, [&](const layout& all) {
    if (all.rank() < 2) return with_new_axes(all, axis_set::all(2 - all.rank()), 2);
    return are_rows ? all : reversed_axes(all);
  });
}

template <class... Ts>
using covariance_t = promoted_t<double, Ts...>;

/// The covariances of the rows of all the matrices. One variable gives rank 0, as in NumPy.
template <class T, class... Ts>
auto covariances(const char* name, const cov_options& options, const device_view<const T>& first,
                 const device_view<const Ts>&... others) {
  using number = covariance_t<T, Ts...>;
  const std::int64_t samples = first.shape(1);
  if (((others.shape(1) != samples) || ...)) {
    throw shape_error(message(name, ": the variables have ", samples, " and ", others.shape(1)...,
                              " observations"));
  }
  const std::int64_t count = (first.shape(0) + ... + others.shape(0));
  const dims shape = count == 1 ? dims{} : dims{count, count};
  if (samples == 0 || count == 0)
    return filled<number>(name, shape, std::numeric_limits<double>::quiet_NaN());

  // The centered copy takes the usual layout of the operands, so writing it transposes nothing.
  device_array<number> memory(uninitialized{name},
                              options.rowvar ? dims{count, samples} : dims{samples, count});
  const device_view<number> centered = options.rowvar ? device_view<number>(memory) : memory.T();
  std::int64_t row = 0;
  const auto center = [&](const auto& part) {
    const auto asked = make_request(name, part.shape(), 1);
    const auto means = filled<number>(
        name, part.shape(0),
        folded<number, summing>(asked, part, 0,
                                divided_by<compute_t<number>>{static_cast<double>(samples)}));
    centered(slice(row, row + part.shape(0))).assign(part - means(_, newaxis));
    row += part.shape(0);
  };
  (center(first), ..., center(others));

  const auto lost = static_cast<double>(options.ddof.value_or(options.bias ? 0 : 1));
  const double degrees = static_cast<double>(samples) - lost;
  device_array<number> result(uninitialized{name}, shape);
  gpuarray::gemm(degrees > 0 ? 1 / degrees : highest<double>, centered,
                 conjugate_if_complex(centered.T()), 0, result.reshape(count, count));
  return result;
}

template <class E, class... Es>
auto correlations(corrcoef_options options, const E& e, const Es&... others) {
  using number = covariance_t<value_t<E>, value_t<Es>...>;
  constexpr const char* name = "corrcoef";
  const device_array<number> from =
      covariances(name, cov_options{options.rowvar}, variables_in(name, e, options.rowvar),
                  variables_in(name, others, options.rowvar)...);
  device_array<number> result(uninitialized{name}, from.shape());
  for_each_position(
      name, from.shape(), {writing(region_of(result)), reading(region_of(from))},
      scale_covariances<(is_complex<number> ? 2 : 1)>{first_element<const double>(region_of(from)),
                                                      first_element<double>(region_of(result)),
                                                      from.ndim() == 0 ? 1 : from.shape(0)});
  return result;
}

}  // namespace detail

namespace since_0_2 {

/// The covariance of each row of `e` with each row.
template <operand E>
[[nodiscard]] auto cov(const E& e, const cov_options& options = {}) {
  return detail::covariances("cov", options, detail::variables_in("cov", e, options.rowvar));
}

/// The variables of `y` follow those of `x`.
template <operand X, operand Y>
[[nodiscard]] auto cov(const X& x, const Y& y, const cov_options& options = {}) {
  return detail::covariances("cov", options, detail::variables_in("cov", x, options.rowvar),
                             detail::variables_in("cov", y, options.rowvar));
}

/// Pearson's coefficients, arranged as by `cov`.
template <operand E>
[[nodiscard]] auto corrcoef(const E& e, corrcoef_options options = {}) {
  return detail::correlations(options, e);
}

template <operand X, operand Y>
[[nodiscard]] auto corrcoef(const X& x, const Y& y, corrcoef_options options = {}) {
  return detail::correlations(options, x, y);
}

}  // namespace since_0_2
}  // namespace GPUARRAY_NAMESPACE
