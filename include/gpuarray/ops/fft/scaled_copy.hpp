#pragma once

#include <cstdint>

#include <gpuarray/array/expr/complex_parts.hpp>
#include <gpuarray/array/regions.hpp>
#include <gpuarray/functors/fft.hpp>

// The one kernel around a transform. It converts, rearranges, scales and conjugates in one pass.
namespace GPUARRAY_NAMESPACE::detail {

/// `to` holds T, and `from` holds From in the same shape. They are the same elements, or lie apart.
template <class T, class From = T>
[[gnu::noinline]] void copy_scaled(const char* name, const region& to, const region& from,
                                   fft_factor factor) {
  using result = stored_t<T>;
  using scaled = call<typed<fft_scaling<T>, result, result>, input<stored_t<From>>>;
  const call<to_outputs<result>, scaled> formula{{}, {{scaled{{fft_scaling<T>(factor)}, {}}}}};
  launch_elementwise<true, result>(name, formula, {writing(to), reading(from)});
}

/// The elements whose indices lie within `shape`.
inline region corner_of(region elements, const dims& shape) {
  elements.shape = shape;
  return elements;
}

/// Whether the strides fall from axis to axis, as row-major ones do.
inline bool has_falling_strides(const layout& elements) {
  std::int64_t outer = INT64_MAX;
  for (int axis = 0; axis < elements.rank(); ++axis) {
    if (elements.shape[axis] == 1) continue;
    if (elements.strides[axis] > outer) return false;
    outer = elements.strides[axis];
  }
  return true;
}

/// Writes the corner of `e` that has the shape of `to`, which holds T and is new memory.
template <class T, operand E>
void write_scaled(const char* name, const region& to, const E& e, fft_factor factor) {
  if constexpr (in_memory<E>) {
    copy_scaled<T, value_t<E>>(name, to, corner_of(region_of(e), to.shape), factor);
  } else {
    // Cutting or transposing an expression would compile it again, so those take a second pass.
    const bool is_direct = to.shape == e.shape() && has_falling_strides(to);
    const region values = is_direct ? to : allocate(name, e.shape(), sizeof(T));
    assign<T, false>(name, values,
                     detail::apply(fft_scaling<T>(factor), static_cast<const E&&>(e)));
    if (!is_direct) copy_scaled<T>(name, to, corner_of(values, to.shape), {});
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail
