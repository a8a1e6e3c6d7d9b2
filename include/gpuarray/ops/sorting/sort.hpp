#pragma once

#include <cstdint>

#include <gpuarray/ops/algorithm.hpp>

namespace GPUARRAY_NAMESPACE {

template <class T>
struct top_k_result {
  device_array<T> values;
  device_array<std::int64_t> indices;
};

struct descending_t {};

/// Makes `sort` and `argsort` put NaN first, and then the largest.
inline constexpr descending_t descending{};

namespace detail {

inline region with_axis_last(const region& elements, int axis) {
  return elements.with(moved_last(elements, axis));
}

inline void check_line_length(const char* name, const dims& shape, int axis) {
  if (shape[axis] > UINT32_MAX) {
    throw shape_error(message(name, ": axis ", axis, " of shape ", shape,
                              " is too long: a sorted line must be shorter than 2^32"));
  }
}

/// Calls `run(workspace, from, to, lines)` with the lines along `axis` made contiguous, since a
/// sort passes over them many times. With `backwards`, it sees both from their ends.
template <class Result, class E, class Run>
device_array<Result> along_packed_lines(const char* name, const E& e, int axis, const Run& run,
                                        bool backwards = false) {
  using T = value_t<E>;
  check_ordered<T>();
  check_line_length(name, e.shape(), axis);
  device_array<Result> result(uninitialized{name}, e.shape());
  if (e.size() == 0) return result;
  const auto lines_of = [&](const region& all) {
    return with_axis_last(backwards ? all.with(flipped(all, {1U << axis})) : all, axis);
  };
  const region from = packed<T>(name, lines_of(stored(name, e)));
  const region target = lines_of(region_of(result));
  const region to = target.is_contiguous() ? target : allocate(name, from.shape, sizeof(Result));
  run_algorithm(name, e.shape(), {writing(to), reading(from)}, [&](backend::workspace space) {
    run(space, first_element<const T>(from), first_element<Result>(to),
        lines_along(from.shape, from.rank() - 1));
  });
  if (!target.is_contiguous()) copy_strided<Result>(target, to);
  return result;
}

/// Reversing both before and after an ascending sort keeps equal elements in their order.
template <class E>
auto sorted(const char* name, const E& e, std::int64_t axis, bool largest_first = false) {
  using T = value_t<E>;
  return along_packed_lines<T>(
      name, e, checked_axis(name, axis, e.ndim()),
      [](backend::workspace space, const T* from, T* to, lines shape) {
        backend::run_sort(space, from, to, shape);
      },
      largest_first);
}

template <class E, class Bits>
auto sorting_indices(const char* name, const E& e, int axis, key_order<Bits> order) {
  return along_packed_lines<std::int64_t>(
      name, e, axis,
      [&](backend::workspace space, const void* from, std::int64_t* to, lines shape) {
        backend::run_argsort(space, static_cast<const Bits*>(from), to, shape, order);
      });
}

}  // namespace detail

/// Ascending and stable, with NaN last.
template <operand E>
[[nodiscard]] auto sort(const E& e, std::int64_t axis = -1) {
  return detail::sorted("sort", e, axis);
}

/// The indices that sort `e`. Equal elements keep their order, and so do NaNs, which come last.
template <operand E>
[[nodiscard]] device_array<std::int64_t> argsort(const E& e, std::int64_t axis = -1) {
  return detail::sorting_indices("argsort", e, detail::checked_axis("argsort", axis, e.ndim()),
                                 detail::ascending<detail::value_t<E>>());
}

/// Stable, with NaN first.
template <operand E>
[[nodiscard]] auto sort(const E& e, std::int64_t axis, descending_t /*order*/) {
  return detail::sorted("sort", e, axis, true);
}

template <operand E>
[[nodiscard]] auto sort(const E& e, descending_t order) {
  return gpuarray::sort(e, -1, order);
}

template <operand E>
[[nodiscard]] device_array<std::int64_t> argsort(const E& e, std::int64_t axis,
                                                 descending_t /*order*/) {
  return detail::sorting_indices("argsort", e, detail::checked_axis("argsort", axis, e.ndim()),
                                 detail::ascending<detail::value_t<E>>().reversed());
}

template <operand E>
[[nodiscard]] device_array<std::int64_t> argsort(const E& e, descending_t order) {
  return gpuarray::argsort(e, -1, order);
}

namespace since_0_2 {

/// Element `k` of each line is where `sort` would put it, with none larger before it and none
/// smaller after it. No other order is promised.
template <operand E>
[[nodiscard]] auto partition(const E& e, std::int64_t k, std::int64_t axis = -1) {
  using namespace detail;
  using T = value_t<E>;
  const int along = checked_axis("partition", axis, e.ndim());
  const std::int64_t length = e.shape(along);
  if (e.size() > 0 && (k < -length || k >= length)) {
    throw value_error(message("partition: element ", k, " is out of range for axis ", axis,
                              " of shape ", e.shape()));
  }
  return along_packed_lines<T>(
      "partition", e, along, [&](backend::workspace space, const T* from, T* to, lines shape) {
        backend::run_partition(space, from, to, shape, k < 0 ? k + length : k);
      });
}

}  // namespace since_0_2

/// The `k` largest along the last axis, largest first. NaN counts as the largest, and of equal
/// elements the first comes first.
template <operand E>
[[nodiscard]] auto top_k(const E& e, std::int64_t k) {
  using namespace detail;
  using T = value_t<E>;
  const int axis = checked_axis("top_k", -1, e.ndim());
  if (k < 0 || k > e.shape(axis)) {
    throw value_error(
        message("top_k: cannot take ", k, " from the last axis of shape ", e.shape()));
  }
  check_line_length("top_k", e.shape(), axis);
  dims shape = e.shape();
  shape[axis] = k;
  top_k_result<T> result{{uninitialized{"top_k"}, shape}, {uninitialized{"top_k"}, shape}};
  if (shape.product() == 0) return result;
  const region from = contiguous("top_k", e);
  const region values = region_of(result.values);
  const region indices = region_of(result.indices);
  run_algorithm("top_k", e.shape(), {writing(values), writing(indices), reading(from)},
                [&](backend::workspace space) {
                  backend::run_top_k(space, first_element<const bits_t<T>>(from),
                                     first_element<bits_t<T>>(values),
                                     first_element<std::int64_t>(indices),
                                     lines_along(from.shape, axis), k, ascending<T>().reversed());
                });
  return result;
}

}  // namespace GPUARRAY_NAMESPACE
