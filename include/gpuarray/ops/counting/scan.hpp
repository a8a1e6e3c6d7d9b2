#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include <gpuarray/array/expr/reductions.hpp>
#include <gpuarray/functors/counting/scans.hpp>
#include <gpuarray/ops/algorithm.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

template <bool IsSum, class E>
auto scanned(const char* name, const E& e, std::optional<std::int64_t> axis) {
  using T = stored_t<value_t<E>>;
  using written = std::conditional_t<is_inexact<T>, T, std::uint64_t>;
  using read = std::conditional_t<sizeof(T) == 8, written, T>;
  // As in NumPy, rank 0 counts as one element along one axis.
  const dims shape = axis && e.ndim() > 0 ? e.shape() : dims{e.size()};
  const int along = checked_axis(name, axis.value_or(0), shape.size());
  device_array<total_t<value_t<E>>> result(uninitialized{name}, shape);
  if (e.size() == 0) return result;
  const region from = contiguous(name, e);
  const region& to = region_of(result);
  run_algorithm(name, shape, {writing(to), reading(from)}, [&](backend::workspace space) {
    backend::run_scan(space, first_element<const read>(from), first_element<written>(to),
                      lines_along(shape, along), running<compute_t<written>, IsSum>{});
  });
  return result;
}

}  // namespace detail

/// Running sums along `axis`, or over all elements in row-major order, in the type of `sum`.
template <operand E>
[[nodiscard]] auto cumsum(const E& e, std::optional<std::int64_t> axis = {}) {
  return detail::scanned<true>("cumsum", e, axis);
}

template <operand E>
[[nodiscard]] auto cumprod(const E& e, std::optional<std::int64_t> axis = {}) {
  return detail::scanned<false>("cumprod", e, axis);
}

}  // namespace GPUARRAY_NAMESPACE
