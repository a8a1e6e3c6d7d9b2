#pragma once

#include <cstdint>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

#include <gpuarray/array/rearrange.hpp>
#include <gpuarray/runtime/deferred.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

/// Reads the element at `index` along one axis, given its offset along the others.
template <class Bits>
struct read_at_index {
  using result = Bits;
  static constexpr bool pure = false;

  const Bits* source;
  std::int64_t extent;
  std::int64_t stride;
  index_fault* fault;
  const char* name;

  template <class Index>
  GPUARRAY_DEVICE Bits operator()(std::int64_t offset, Index index) const {
    const auto size = static_cast<std::uint64_t>(extent);
    const auto place = convert<std::uint64_t>(index) + (arithmetic::is_negative(index) ? size : 0);
    if (place < size) return source[offset + static_cast<std::int64_t>(place) * stride];
    fault->report(name, +index, extent);
    return 0;
  }
};

/// Reads `source` at `indices` along `axis`, from the elements that `starts` names. Both broadcast
/// to the result. The elementwise kernel does it, so any strides serve, and types of one size share
/// it.
template <class Bits, class Index>
void gather(const char* name, const region& result, const region& source, int axis,
            const layout& starts, const region& indices, index_fault* fault) {
  const read_at_index<Bits> read{reinterpret_cast<const Bits*>(source.base), source.shape[axis],
                                 source.strides[axis], fault, name};
  using picker = call<read_at_index<Bits>, input<position>, input<Index>>;
  const call<to_outputs<Bits>, picker> formula{{}, {{picker{read, {}}}}};

  const dims& shape = result.shape;
  const loop_nest nest =
      plan_elementwise(shape, {strided_over(shape, result), strided_over(shape, footprint{starts}),
                               strided_over(shape, indices)});
  operation work(name, shape,
                 {writing(result), {&source, false, result.nbytes()}, reading(indices)});
  for_each_piece(nest, narrow::indices_and_offsets, [&](const loop_nest& piece) {
    backend::run_elementwise<Bits>(work.launch(), formula, piece);
  });
}

/// Calls `launch(fault)`, and waits for its verdict on the indices unless a graph is recording.
template <class Launch>
void checking_indices(const Launch& launch) {
  if (this_thread().recorder != nullptr) return launch(deferred_index_fault());
  const pinned_slot slot(sizeof(index_fault));
  auto* const fault = new (slot.data()) index_fault;
  launch(fault);
  wait_for(active_stream().stream());
  fault->throw_if_reported();
}

/// The axes of `indices` take the place of `axis`.
template <class Bits, class Index>
void gather_checked(const region& result, const region& source, const region& indices, int axis) {
  const axis_set picked{axis_set::all(indices.rank()).bits << axis};
  const layout starts = with_new_axes(without_axes(source, {1U << axis}), picked, result.rank());
  const region broadcast = indices.with(with_new_axes(indices, ~picked, result.rank()));
  checking_indices([&](index_fault* fault) {
    gather<Bits, Index>("take", result, source, axis, starts, broadcast, fault);
  });
}

inline dims taken_shape(const dims& source, const dims& indices, int axis) {
  if (source.size() - 1 + indices.size() > max_rank) {
    throw shape_error(message("take: shape ", source, " and indices of shape ", indices,
                              " give more than ", max_rank, " axes"));
  }
  dims shape = select(source, axis_set::all(axis));
  for (const std::int64_t extent : indices) shape.push_back(extent);
  for (const std::int64_t extent : select(source, ~axis_set::all(axis + 1)))
    shape.push_back(extent);
  return shape;
}

}  // namespace detail

/// A new array in which `axis` of `e` gives way to the shape of `indices`. Negative indices count
/// from the end. It waits for the device, to throw `index_error` for one out of range; inside a
/// graph that index reads nothing and gives 0, and the next call that waits throws.
template <operand E, operand Indices>
[[nodiscard]] auto take(const E& e, const Indices& indices, std::int64_t axis) {
  using T = detail::value_t<E>;
  using index = detail::value_t<Indices>;
  static_assert(detail::integer<index>, "gpuarray: indices must be integers; use astype first");
  const int along = detail::checked_axis("take", axis, e.ndim());
  device_array<T> result(detail::uninitialized{"take"},
                         detail::taken_shape(e.shape(), indices.shape(), along));
  if constexpr (detail::integer<index>) {
    if (indices.size() == 0) return result;
    const auto places = detail::view_of(indices);
    constexpr auto gather = detail::gather_checked<detail::unsigned_of<sizeof(T)>, index>;
    if (result.size() > 0) {
      const auto source = detail::view_of(e);
      gather(region_of(result), region_of(source), region_of(places), along);
    } else {
      // There is nothing to read, but the indices can still be wrong.
      const detail::region scratch = detail::allocate("take", places.shape(), sizeof(T));
      const device_array<T> zero(1);
      gather(scratch, region_of(zero).with({e.shape(along), 0}), region_of(places), 0);
    }
  }
  return result;
}

/// Takes from the elements of `e` in row-major order.
template <operand E, operand Indices>
[[nodiscard]] auto take(const E& e, const Indices& indices) {
  return gpuarray::take(gpuarray::ravel(e), indices, 0);
}

}  // namespace GPUARRAY_NAMESPACE
