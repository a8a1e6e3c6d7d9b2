#pragma once

#include <cuda/std/array>
#include <cuda/std/mdspan>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <gpuarray/interop/lend.hpp>

namespace GPUARRAY_NAMESPACE {

/// What `to_mdspan` gives, to name as a kernel's parameter.
template <class T, std::size_t Rank>
using strided_mdspan =
    cuda::std::mdspan<T, cuda::std::dextents<std::int64_t, Rank>, cuda::std::layout_stride>;

/// An array or view as an mdspan, which owns nothing. Making it orders the current stream after
/// earlier uses of the elements, so make it in the call that launches the kernel.
template <std::size_t Rank, operand E>
[[nodiscard]] auto to_mdspan(E&& e) {
  const detail::region& elements = detail::lendable<E>(e);
  if (elements.rank() != static_cast<int>(Rank)) {
    throw shape_error(detail::message("to_mdspan: shape ", elements.shape, " has rank ",
                                      elements.rank(), ", not ", Rank));
  }
  cuda::std::array<std::int64_t, Rank> extents{};
  cuda::std::array<std::int64_t, Rank> strides{};
  for (int axis = 0; axis < elements.rank(); ++axis) {
    extents[axis] = elements.shape[axis];
    strides[axis] = extents[axis] > 1 && elements.size() > 0 ? elements.strides[axis] : 1;
    if (strides[axis] > 0) continue;
    throw value_error(detail::message("to_mdspan: an mdspan needs positive strides, not ",
                                      elements.strides, "; eval() gives a copy that has them"));
  }
  using result = strided_mdspan<std::remove_pointer_t<decltype(e.data())>, Rank>;
  return result(detail::lend("to_mdspan", e),
                typename result::mapping_type(typename result::extents_type(extents), strides));
}

}  // namespace GPUARRAY_NAMESPACE
