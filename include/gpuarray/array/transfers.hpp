#pragma once

#include <cstring>
#include <initializer_list>
#include <vector>

#include <gpuarray/array/device_view.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

/// An expression's kernel writes straight to pinned memory, which saves a copy.
template <class E>
auto read_item(const E& e) {
  using T = value_t<E>;
  if (e.size() != 1) {
    throw shape_error(message("item: shape ", e.shape(), " has ", e.size(), " elements, not one"));
  }
  forbid_recording("item");
  const pinned_slot slot(sizeof(T));
  if constexpr (in_memory<E>) {
    download_pinned("item", slot, region_of(e));
  } else {
    assign<T, false>("item", {{layout::row_major(e.shape()), slot.data(), sizeof(T)}, nullptr}, e);
    wait_for(active_stream().stream());
  }
  return *reinterpret_cast<const T*>(slot.data());
}

template <class E>
GPUARRAY_KERNELS_OPTIONAL auto read_all(const E& e) {
  forbid_recording("to_host");
  if constexpr (in_memory<E>) {
    std::vector<value_t<E>> values(e.size());
    e.copy_to(values);
    return values;
  } else {
    return read_all(e.eval());
  }
}

}  // namespace detail

/// Copies a host range, in row-major order, into a new array.
template <detail::host_range Range>
[[nodiscard]] auto to_device(const Range& range, const dims& shape) {
  using T = detail::range_value_t<const Range>;
  detail::check_shape("to_device", shape);
  detail::check_same_size("to_device", range, shape);
  device_array<T> result(detail::uninitialized{"to_device"}, shape);
  detail::upload_range<T>("to_device", region_of(result), range);
  return result;
}

template <detail::host_range Range>
[[nodiscard]] auto to_device(const Range& range) {
  return gpuarray::to_device(range, std::size(range));
}

template <element T>
[[nodiscard]] device_array<T> to_device(std::initializer_list<T> values) {
  return gpuarray::to_device(values, values.size());
}

}  // namespace GPUARRAY_NAMESPACE
