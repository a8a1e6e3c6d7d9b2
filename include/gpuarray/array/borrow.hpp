#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

#include <gpuarray/array/device_view.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

/// Elements in someone else's memory.
inline region borrowed(const char* name, const void* pointer, int itemsize, const dims& shape,
                       const dims& strides) {
  check_shape(name, shape, itemsize);
  if (strides.size() != shape.size()) {
    throw shape_error(message(name, ": strides ", strides, " do not match shape ", shape));
  }
  std::int64_t span = 0;
  for (int axis = 0; axis < shape.size(); ++axis) {
    std::int64_t reach = 0;
    if (__builtin_mul_overflow(strides[axis], shape[axis] * itemsize, &reach) ||
        reach == INT64_MIN || __builtin_add_overflow(span, magnitude(reach), &span)) {
      throw shape_error(
          message(name, ": strides ", strides, " overflow 64 bits over shape ", shape));
    }
  }
  region result{{{shape, strides}, static_cast<std::byte*>(const_cast<void*>(pointer)), itemsize},
                nullptr};
  if (result.size() == 0) return result;

  if (pointer == nullptr)
    throw value_error(message(name, ": the pointer is null for shape ", shape));
  if (result.address() % itemsize != 0) {
    throw value_error(message(name, ": the pointer is not aligned to ", itemsize, " bytes"));
  }
  const backend::pointer_facts facts = backend::inspect(pointer);
  if (!facts.on_device) {
    throw value_error(message(name,
                              ": the pointer is to plain host memory, which the GPU cannot "
                              "reach; use to_device, or a managed or pinned allocator"));
  }
  result.memory = std::make_shared<storage>(facts, result.range());
  return result;
}

}  // namespace detail

/// Views memory that the caller owns and keeps alive. Strides count elements. Overlap with other
/// operands is found by address, but order across streams is kept only among copies of this view.
template <class T>
  requires element<std::remove_const_t<T>>
[[nodiscard]] device_view<T> borrow(T* pointer, const dims& shape, const dims& strides) {
  return device_view<T>(detail::borrowed("borrow", pointer, sizeof(T), shape, strides));
}

template <class T>
  requires element<std::remove_const_t<T>>
[[nodiscard]] device_view<T> borrow(T* pointer, const dims& shape) {
  detail::check_shape("borrow", shape);
  return gpuarray::borrow(pointer, shape, detail::layout::row_major(shape).strides);
}

/// Views a managed or pinned vector. Call `synchronize()` before the host touches it again.
template <element T, memory_kind Kind>
[[nodiscard]] device_view<T> borrow(std::vector<T, basic_allocator<T, Kind>>& vector) {
  return gpuarray::borrow(vector.data(), vector.size());
}

template <element T, memory_kind Kind>
[[nodiscard]] device_view<const T> borrow(const std::vector<T, basic_allocator<T, Kind>>& vector) {
  return gpuarray::borrow(vector.data(), vector.size());
}

/// The view would outlive the vector.
template <element T, memory_kind Kind>
void borrow(const std::vector<T, basic_allocator<T, Kind>>&&) = delete;

}  // namespace GPUARRAY_NAMESPACE
