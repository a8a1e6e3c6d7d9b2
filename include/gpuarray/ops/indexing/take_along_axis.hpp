#pragma once

#include <cstdint>

#include <gpuarray/ops/algorithm.hpp>
#include <gpuarray/ops/indexing/take.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

inline dims shape_taken_along(const dims& source, const dims& indices, int axis) {
  bool fits = source.size() == indices.size();
  dims shape = indices;
  for (int other = 0; fits && other < source.size(); ++other) {
    if (other == axis || source[other] == 1) continue;
    fits = indices[other] == 1 || indices[other] == source[other];
    shape[other] = source[other];
  }
  if (fits) return shape;
  throw shape_error(message("take_along_axis: shape ", source, " and indices of shape ", indices,
                            " must have one rank, and broadcast apart from axis ", axis));
}

}  // namespace detail

/// Picks from each line along `axis` by the matching line of `indices`, such as `argsort` gives.
/// Indices are checked as by `take`.
template <operand E, operand Indices>
[[nodiscard]] auto take_along_axis(const E& e, const Indices& indices, std::int64_t axis = -1) {
  using namespace detail;
  using T = value_t<E>;
  static_assert(integer<value_t<Indices>>, "gpuarray: indices must be integers; use astype first");
  constexpr const char* name = "take_along_axis";
  const int along = checked_axis(name, axis, e.ndim());
  device_array<T> result(uninitialized{name}, shape_taken_along(e.shape(), indices.shape(), along));
  const region source = stored(name, e);
  const region places = stored(name, indices);
  checking_indices([&](index_fault* fault) {
    if (result.size() == 0) return;
    gather<bits_t<T>, value_t<Indices>>(name, region_of(result), source, along,
                                        slice_along(source, along, 0, 1), places, fault);
  });
  return result;
}

}  // namespace GPUARRAY_NAMESPACE
