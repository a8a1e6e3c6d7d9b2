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
  static constexpr bool pure = false;

  const Bits* source;
  std::int64_t extent;
  std::int64_t stride;
  index_fault* fault;
  const char* call;

  template <class Index>
  GPUARRAY_DEVICE Bits operator()(std::int64_t offset, Index index) const {
    const auto size = static_cast<std::uint64_t>(extent);
    const auto place = convert<std::uint64_t>(index) + (arithmetic::is_negative(index) ? size : 0);
    if (place < size) return source[offset + static_cast<std::int64_t>(place) * stride];
    fault->report(call, +index, extent);
    return 0;
  }
};

/// The elementwise kernel does the indexing, so any strides serve. Types of one size share it.
template <class Bits, class Index>
void gather(const region& result, const region& source, const region& indices, int axis,
            index_fault* fault) {
  const int rank = result.rank();
  const axis_set picked{axis_set::all(indices.rank()).bits << axis};
  const layout others = without_axes(source, {1U << axis});
  const region offsets{{with_new_axes(others, picked, rank), nullptr, 1}, nullptr};
  const region spread = indices.with(with_new_axes(indices, ~picked, rank));
  const read_at_index<Bits> read{reinterpret_cast<const Bits*>(source.base), source.shape[axis],
                                 source.strides[axis], fault, "take"};
  using picker = call<read_at_index<Bits>, input<position>, input<Index>>;
  const call<to_outputs<Bits>, picker> formula{{}, {{picker{read, {}}}}};

  const dims& shape = result.shape;
  const loop_nest nest = plan_elementwise(
      shape, {walk_over(shape, result), walk_over(shape, offsets), walk_over(shape, spread)});
  operation work("take", shape, {writing(result), reading(source), reading(indices)});
  for_each_piece(nest, narrow::indices_and_offsets, [&](const loop_nest& piece) {
    backend::run_elementwise<Bits>(work.launch(), formula, piece);
  });
}

/// Waits for the verdict on the indices, unless a graph is recording.
template <class Bits, class Index>
void gather_checked(const region& result, const region& source, const region& indices, int axis) {
  if (this_thread().recorder != nullptr) {
    return gather<Bits, Index>(result, source, indices, axis, deferred_index_fault());
  }
  const pinned_slot slot(sizeof(index_fault));
  auto* const fault = new (slot.data()) index_fault;
  gather<Bits, Index>(result, source, indices, axis, fault);
  wait_for(current_lane().stream());
  fault->throw_if_reported();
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
