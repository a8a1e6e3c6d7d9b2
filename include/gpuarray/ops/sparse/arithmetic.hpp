#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <gpuarray/functors/sparse/arithmetic.hpp>
#include <gpuarray/ops/counting/scan.hpp>
#include <gpuarray/ops/products/product_shapes.hpp>
#include <gpuarray/ops/sparse/entries.hpp>

// What sparse matrices give with scalars and with each other. All of it is computed at once.
namespace GPUARRAY_NAMESPACE {
namespace detail::csr {

/// The places of `matrix`, with other values.
template <class T, operand E>
sparse::csr_matrix<value_t<E>> with_values(const sparse::csr_matrix<T>& matrix, const E& values) {
  return {pattern_of(matrix), values};
}

template <class T, class A, class B>
sparse::csr_matrix<T> added(const char* name, const sparse::csr_matrix<A>& a,
                            const sparse::csr_matrix<B>& b, bool subtracts) {
  if (a.shape() != b.shape()) {
    throw shape_error(message(name, ": shapes ", a.shape(), " and ", b.shape(), " differ"));
  }
  check_new_matrix(name, a.shape());
  auto both = entry_list<T>::with_room(name, a.nnz() + b.nnz());
  const slice first(a.nnz());
  const slice second(a.nnz(), _);
  copy_contiguous(region_of(both.keys(first)), region_of(pattern_of(a)->keys(name, a.shape(1))));
  copy_contiguous(region_of(both.keys(second)), region_of(pattern_of(b)->keys(name, a.shape(1))));
  both.values(first) = a.values();
  both.values(second) = b.values();
  if constexpr (!std::is_same_v<T, bool>) {
    if (subtracts) both.values(second) = -both.values(second);
  }
  return both.merged().without_zeros().compressed(a.shape());
}

template <class T>
entry_list<T> terms_of_product(const char* name, const pattern& a, const region& a_values,
                               const pattern& b, const region& b_values) {
  const device_array<std::int64_t> ends = gpuarray::cumsum(
      gathered<dependent_t<std::int64_t, T>>(name, region_of(b.row_lengths(name)), a.columns()));
  const std::int64_t count = a.entries() == 0 ? 0 : ends(-1).item();
  if (count > UINT32_MAX) {
    throw shape_error(message(name, ": the product of shapes ", a.shape(), " and ", b.shape(),
                              " has ", count, " terms, which is not under 2^32"));
  }
  const device_array<std::int64_t> row_keys = a.keys(name, b.cols(), 0);
  auto terms = entry_list<T>::with_room(name, count);
  for_each_position(
      name, count,
      {writing(region_of(terms.keys)), writing(region_of(terms.values)),
       reading(region_of(row_keys)), reading(a.columns()), reading(a_values),
       reading(region_of(ends)), reading(b.starts()), reading(b.columns()), reading(b_values)},
      expand_product<stored_t<T>>{row_keys.data(), indices_in(a.columns()),
                                  first_element<const T>(a_values), indices_in(region_of(ends)),
                                  a.entries(), indices_in(b.starts()), indices_in(b.columns()),
                                  first_element<const T>(b_values), terms.keys.data(),
                                  first_element<T>(region_of(terms.values))});
  return terms;
}

}  // namespace detail::csr

namespace sparse {

/// Entries that come out as zero are not stored, as in SciPy.
template <class A, class B>
[[nodiscard]] auto operator+(const csr_matrix<A>& a, const csr_matrix<B>& b) {
  return detail::csr::added<detail::promoted_t<A, B>>("add", a, b, false);
}

template <class A, class B>
[[nodiscard]] auto operator-(const csr_matrix<A>& a, const csr_matrix<B>& b) {
  using T = detail::value_t<decltype(a.values() - b.values())>;
  return detail::csr::added<T>("subtract", a, b, true);
}

template <class T>
[[nodiscard]] auto operator-(const csr_matrix<T>& a) {
  return detail::csr::with_values(a, -values_of(a));
}

/// Only the stored entries change.
template <class T, detail::scalar Number>
[[nodiscard]] auto operator*(const csr_matrix<T>& a, Number factor) {
  return detail::csr::with_values(a, values_of(a) * factor);
}

template <class T, detail::scalar Number>
[[nodiscard]] auto operator*(Number factor, const csr_matrix<T>& a) {
  return a * factor;
}

template <class T, detail::scalar Number>
[[nodiscard]] auto operator/(const csr_matrix<T>& a, Number divisor) {
  return detail::csr::with_values(a, values_of(a) / divisor);
}

/// A copy of `b` for each entry of `a`, scaled by it.
template <class A, class B>
[[nodiscard]] auto kron(const csr_matrix<A>& a, const csr_matrix<B>& b) {
  using namespace detail;
  constexpr const char* name = "kron";
  check_shape(name, {a.shape(0), b.shape(0), a.shape(1), b.shape(1)}, 2);
  const dims shape{a.shape(0) * b.shape(0), a.shape(1) * b.shape(1)};
  csr::check_new_matrix(name, shape);
  auto all = csr::entry_list<promoted_t<A, B>>::with_room(name, a.nnz() * b.nnz());
  const auto corners = pattern_of(a)->keys(name, b.shape(0) * shape[1], b.shape(1));
  const dims pairs{a.nnz(), b.nnz()};
  all.keys.reshape(pairs) = corners(_, newaxis) + pattern_of(b)->keys(name, shape[1]);
  all.values.reshape(pairs) = a.values()(_, newaxis) * values_of(b);
  return all.merged().compressed(shape);
}

}  // namespace sparse

/// Entries that come out as zero are not stored. All the terms of the sums are held at once.
template <class A, class B>
[[nodiscard]] auto matmul(const sparse::csr_matrix<A>& a, const sparse::csr_matrix<B>& b) {
  using namespace detail;
  using T = promoted_t<A, B>;
  using wide = host_t<compute_t<T>>;
  constexpr const char* name = "matmul";
  const dims shape = matmul_shape(name, a.shape(), b.shape()).shape;
  csr::check_new_matrix(name, shape);
  auto sums = csr::terms_of_product<wide>(name, *pattern_of(a), stored_as<wide>(name, values_of(a)),
                                          *pattern_of(b), stored_as<wide>(name, values_of(b)))
                  .merged();
  const csr::entry_list<T> rounded{name, std::move(sums.keys), std::move(sums.values)};
  return rounded.without_zeros().compressed(shape);
}

}  // namespace GPUARRAY_NAMESPACE
