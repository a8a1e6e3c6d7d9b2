#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include <gpuarray/array/misuse.hpp>
#include <gpuarray/ops/algorithm.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

template <class T>
std::vector<region> regions_of(const char* /*name*/, std::initializer_list<handle<T>> parts) {
  std::vector<region> regions;
  for (const handle<T>& part : parts) regions.push_back(region_of(part));
  return regions;
}

template <operand E>
std::vector<region> regions_of(const char* name, const std::vector<E>& parts) {
  std::vector<region> regions;
  regions.reserve(parts.size());
  for (const E& part : parts) regions.push_back(stored(name, part));
  return regions;
}

inline const dims& first_shape(const char* name, const std::vector<region>& parts) {
  if (parts.empty()) throw value_error(message(name, ": there is nothing to join"));
  return parts.front().shape;
}

template <class T>
device_array<T> joined(const char* name, const std::vector<region>& parts, std::int64_t axis) {
  const dims& first = first_shape(name, parts);
  const int along = checked_axis(name, axis, first.size());
  const axis_set others = ~axis_set{1U << along};
  dims shape = first;
  shape[along] = 0;
  for (const region& part : parts) {
    if (part.rank() != first.size() || select(part.shape, others) != select(first, others)) {
      throw shape_error(
          message(name, ": shapes ", first, " and ", part.shape, " differ outside axis ", along));
    }
    if (__builtin_add_overflow(shape[along], part.shape[along], &shape[along])) {
      throw shape_error(message(name, ": the length of axis ", along, " overflows 64 bits"));
    }
  }
  device_array<T> result(uninitialized{name}, shape);
  std::int64_t start = 0;
  for (const region& part : parts) {
    copy_strided<T>(slice_along(region_of(result), along, start, part.shape[along]), part);
    start += part.shape[along];
  }
  return result;
}

template <class T>
device_array<T> stacked(std::vector<region> parts, std::int64_t axis) {
  const dims first = first_shape("stack", parts);
  if (first.size() == max_rank) {
    throw shape_error(message("stack: shape ", first, " already has ", max_rank, " axes"));
  }
  const axis_set added{1U << checked_axis("stack", axis, first.size() + 1)};
  for (region& part : parts) {
    if (part.shape != first) {
      throw shape_error(message("stack: shapes ", first, " and ", part.shape, " differ"));
    }
    part = part.with(with_new_axes(part, added, first.size() + 1));
  }
  return joined<T>("stack", parts, axis);
}

}  // namespace detail

/// Joins arrays and views of one element type along an axis that they have.
template <class T>
[[nodiscard]] device_array<T> concatenate(std::initializer_list<detail::handle<T>> parts,
                                          std::int64_t axis = 0) {
  return detail::joined<T>("concatenate", detail::regions_of("concatenate", parts), axis);
}

template <operand E>
[[nodiscard]] auto concatenate(const std::vector<E>& parts, std::int64_t axis = 0) {
  return detail::joined<detail::value_t<E>>("concatenate", detail::regions_of("concatenate", parts),
                                            axis);
}

/// Joins arrays and views of one element type and shape along a new axis.
template <class T>
[[nodiscard]] device_array<T> stack(std::initializer_list<detail::handle<T>> parts,
                                    std::int64_t axis = 0) {
  return detail::stacked<T>(detail::regions_of("stack", parts), axis);
}

template <operand E>
[[nodiscard]] auto stack(const std::vector<E>& parts, std::int64_t axis = 0) {
  return detail::stacked<detail::value_t<E>>(detail::regions_of("stack", parts), axis);
}

template <int Unused = 0>
auto concatenate(std::initializer_list<detail::any_operand> /*parts*/, std::int64_t /*axis*/ = 0) {
  GPUARRAY_ADVISE(Unused,
                  "concatenate joins arrays and views of one type; write .eval() after an "
                  "expression, and .astype<T>().eval() after another type");
}

template <int Unused = 0, class... Rest>
auto concatenate(detail::any_operand /*first*/, detail::any_operand /*second*/,
                 const Rest&... /*rest*/) {
  GPUARRAY_ADVISE(Unused, "put the arrays in braces, as in ga::concatenate({x, y}, axis)");
}

template <int Unused = 0>
auto stack(std::initializer_list<detail::any_operand> /*parts*/, std::int64_t /*axis*/ = 0) {
  GPUARRAY_ADVISE(Unused,
                  "stack joins arrays and views of one type; write .eval() after an expression, "
                  "and .astype<T>().eval() after another type");
}

template <int Unused = 0, class... Rest>
auto stack(detail::any_operand /*first*/, detail::any_operand /*second*/, const Rest&... /*rest*/) {
  GPUARRAY_ADVISE(Unused, "put the arrays in braces, as in ga::stack({x, y}, axis)");
}

}  // namespace GPUARRAY_NAMESPACE
