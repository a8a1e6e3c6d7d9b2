#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/array/creation.hpp>

// Operands as plain regions, for code that works on pointers.
namespace GPUARRAY_NAMESPACE::detail {

/// In the form that kernels take.
template <class T>
auto* first_element(const region& elements) {
  using stored = stored_t<std::remove_const_t<T>>;
  return reinterpret_cast<std::conditional_t<std::is_const_v<T>, const stored, stored>*>(
      elements.data());
}

/// Either side may be a view, but they may not overlap. All types of one size share the kernels.
template <class T>
void copy_strided(const region& to, const region& from) {
  using bits = bits_t<T>;
  if (to.size() == 0) return;
  launch_elementwise<true, bits>("copy", call<to_outputs<bits>, input<bits>>{},
                                 {writing(to), reading(from)});
}

/// The same elements, copied if they are not contiguous.
template <class T>
region packed(const char* name, const region& elements) {
  if (elements.is_contiguous()) return elements;
  region copy = allocate(name, elements.shape, sizeof(T));
  copy_strided<T>(copy, elements);
  return copy;
}

/// The elements of an array or view, or a copy of the values of anything else, as `T`.
template <class T, operand_or_scalar E>
region stored_as(const char* name, const E& e) {
  if constexpr (scalar<E>) {
    return region_of(filled<T>(name, {}, e));
  } else if constexpr (in_memory<E> && std::is_same_v<stored_t<value_t<E>>, stored_t<T>>) {
    return region_of(e);
  } else {
    return region_of(filled<T>(name, e.shape(), e));
  }
}

template <operand E>
region stored(const char* name, const E& e) {
  return stored_as<value_t<E>>(name, e);
}

/// For an array it compiles no kernel, so a .cpp file of a CUDA build may ask.
template <operand E>
region contiguous(const char* name, const E& e) {
  if constexpr (view<E>) {
    return packed<value_t<E>>(name, region_of(e));
  } else {
    return stored(name, e);
  }
}

/// Another shape for contiguous elements.
inline region as_shape(const region& elements, const dims& shape) {
  return elements.with({shape, layout::row_major(shape).strides, elements.offset});
}

/// `count` steps along `axis`, from `start`.
inline region slice_along(region elements, int axis, std::int64_t start, std::int64_t count) {
  elements.offset += start * elements.strides[axis];
  elements.shape[axis] = count;
  return elements;
}

/// Calls `task(i)` on the device for each position of `shape`.
template <class Task>
void for_each_position(const char* name, const dims& shape, const use_list& uses,
                       const Task& task) {
  if (shape.product() == 0) return;
  operation work(name, shape, uses);
  backend::run_each_index(work.launch(), shape.product(), task);
}

}  // namespace GPUARRAY_NAMESPACE::detail
