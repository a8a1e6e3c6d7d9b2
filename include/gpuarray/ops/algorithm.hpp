#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <gpuarray/array/creation.hpp>
#include <gpuarray/backend/algorithms.hpp>
#include <gpuarray/base/key_order.hpp>
#include <gpuarray/base/lines.hpp>

// What the algorithms share: contiguous operands, and a launch with scratch memory.
namespace GPUARRAY_NAMESPACE::detail {

/// `T`, but unknown until `Parameter` is, so that only programs that use a call compile its
/// kernels.
template <class T, class Parameter>
using dependent_t = std::conditional_t<std::is_void_v<Parameter>, void, T>;

template <class T>
T* first_element(const region& elements) {
  return reinterpret_cast<T*>(elements.data());
}

/// Either side may be a view, but they may not overlap.
template <class T>
void copy_strided(const region& to, const region& from) {
  if (to.size() > 0) copy_elements<T, true>(to, from);
}

/// The same elements, copied if they are not contiguous.
template <class T>
region packed(const char* call, const region& elements) {
  if (elements.is_contiguous()) return elements;
  region copy = allocate(call, elements.shape, sizeof(T));
  copy_strided<T>(copy, elements);
  return copy;
}

/// The elements of an array or view, or a copy of the values of anything else, as `T`.
template <class T, operand_or_scalar E>
region stored_as(const char* call, const E& e) {
  if constexpr (scalar<E>) {
    return region_of(filled<T>(call, {}, e));
  } else if constexpr (in_memory<E> && std::is_same_v<value_t<E>, T>) {
    return region_of(e);
  } else {
    return region_of(filled<T>(call, e.shape(), e));
  }
}

template <operand E>
region stored(const char* call, const E& e) {
  return stored_as<value_t<E>>(call, e);
}

template <operand E>
region contiguous(const char* call, const E& e) {
  return packed<value_t<E>>(call, stored(call, e));
}

/// Another shape for contiguous elements.
inline region as_shape(const region& elements, const dims& shape) {
  return elements.with({shape, layout::row_major(shape).strides, elements.offset});
}

/// `count` steps along `axis`, from `start`.
inline region stretch_of(region elements, int axis, std::int64_t start, std::int64_t count) {
  elements.offset += start * elements.strides[axis];
  elements.shape[axis] = count;
  return elements;
}

/// Calls `run(workspace)`: a dry run, and then one with the scratch memory that it asked for.
template <class Run>
void run_algorithm(const char* call, const dims& shape, use_list uses, const Run& run) {
  std::int64_t bytes = 0;
  run(backend::workspace::dry_run(current_lane().queue(), bytes));
  const region scratch = allocate(call, bytes, 1);
  uses.push_back(writing(scratch));
  operation work(call, shape, uses);
  run(backend::workspace(work.launch(), scratch.data()));
}

/// Calls `task(i)` on the device for each position of `shape`.
template <class Task>
void for_each_position(const char* call, const dims& shape, const use_list& uses,
                       const Task& task) {
  if (shape.product() == 0) return;
  operation work(call, shape, uses);
  backend::run_each_index(work.launch(), shape.product(), task);
}

}  // namespace GPUARRAY_NAMESPACE::detail
