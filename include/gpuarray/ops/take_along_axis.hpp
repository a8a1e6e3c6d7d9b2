#pragma once

#include <cstdint>
#include <new>

#include <gpuarray/ops/algorithm.hpp>
#include <gpuarray/ops/take.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

/// Calls `launch(fault)`, and waits for its verdict on the indices unless a graph is recording.
template <class Launch>
void checking_indices(const Launch& launch) {
  if (this_thread().recorder != nullptr) return launch(deferred_index_fault());
  const pinned_slot slot(sizeof(index_fault));
  auto* const fault = new (slot.data()) index_fault;
  launch(fault);
  wait_for(current_lane().stream());
  fault->throw_if_reported();
}

/// As `gather`, but the indices span the other axes too.
template <class Bits, class Index>
void gather_along(const char* name, const region& result, const region& source,
                  const region& indices, int axis, index_fault* fault) {
  if (result.size() == 0) return;
  const region offsets{{stretch_of(source, axis, 0, 1), nullptr, 1}, nullptr};
  const read_at_index<Bits> read{reinterpret_cast<const Bits*>(source.base), source.shape[axis],
                                 source.strides[axis], fault, name};
  using picker = call<read_at_index<Bits>, input<position>, input<Index>>;
  const call<to_outputs<Bits>, picker> formula{{}, {{picker{read, {}}}}};

  const dims& shape = result.shape;
  const loop_nest nest = plan_elementwise(
      shape, {walk_over(shape, result), walk_over(shape, offsets), walk_over(shape, indices)});
  operation work(name, shape, {writing(result), reading(source), reading(indices)});
  for_each_piece(nest, narrow::indices_and_offsets, [&](const loop_nest& piece) {
    backend::run_elementwise<Bits>(work.launch(), formula, piece);
  });
}

inline dims shape_taken_along(const dims& source, const dims& indices, int axis) {
  bool fits = source.size() == indices.size();
  dims shape = indices;
  for (int other = 0; fits && other < source.size(); ++other) {
    if (other == axis || source[other] == 1) continue;
    fits = indices[other] == 1 || indices[other] == source[other];
    shape[other] = source[other];
  }
  if (fits) return shape;
  throw shape_error(message("take_along_axis: shape ", source, " and indices of shape ", indices,
                            " must have one rank, and broadcast apart from axis ", axis));
}

}  // namespace detail

/// Picks from each line along `axis` by the matching line of `indices`, such as `argsort` gives.
/// Indices are checked as by `take`.
template <operand E, operand Indices>
[[nodiscard]] auto take_along_axis(const E& e, const Indices& indices, std::int64_t axis = -1) {
  using namespace detail;
  using T = value_t<E>;
  static_assert(integer<value_t<Indices>>, "gpuarray: indices must be integers; use astype first");
  constexpr const char* name = "take_along_axis";
  const int along = checked_axis(name, axis, e.ndim());
  device_array<T> result(uninitialized{name}, shape_taken_along(e.shape(), indices.shape(), along));
  const region source = stored(name, e);
  const region places = stored(name, indices);
  checking_indices([&](index_fault* fault) {
    gather_along<bits_t<T>, value_t<Indices>>(name, region_of(result), source, places, along,
                                              fault);
  });
  return result;
}

}  // namespace GPUARRAY_NAMESPACE
