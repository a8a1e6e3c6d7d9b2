#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <gpuarray/functors/counting/positions.hpp>
#include <gpuarray/ops/indexing/extract.hpp>

// The indices of the elements that are not zero.
namespace GPUARRAY_NAMESPACE {
namespace detail {

/// `target_of(axis)` is a region of one axis, and all have the same stride.
template <class Index, class TargetOf>
void write_indices(const char* name, const device_array<Index>& flat, const dims& shape,
                   const TargetOf& target_of) {
  if (shape.empty() || flat.size() == 0) return;
  region targets[max_rank];
  use_list uses{reading(region_of(flat))};
  split_positions<Index> task{flat.data(), shape.size(), target_of(0).strides[0]};
  for (int axis = 0; axis < shape.size(); ++axis) {
    targets[axis] = target_of(axis);
    uses.push_back(writing(targets[axis]));
    task.extents[axis] = shape[axis];
    task.indices[axis] = first_element<Index>(targets[axis]);
  }
  for_each_position(name, flat.shape(), uses, task);
}

}  // namespace detail

namespace since_0_2 {

/// An array of indices for each axis, in row-major order. It waits for the device.
template <operand E>
[[nodiscard]] std::vector<device_array<std::int64_t>> nonzero(const E& e) {
  constexpr const char* name = "nonzero";
  if (e.ndim() == 0) throw shape_error("nonzero: shape () has no axis to give indices for");
  auto flat = detail::nonzero_positions(name, e);
  std::vector<decltype(flat)> indices;
  if (e.ndim() == 1) {
    indices.push_back(std::move(flat));
    return indices;
  }
  indices.reserve(e.ndim());
  for (int axis = 0; axis < e.ndim(); ++axis) {
    indices.emplace_back(detail::uninitialized{name}, flat.shape());
  }
  detail::write_indices(name, flat, e.shape(), [&](int axis) { return region_of(indices[axis]); });
  return indices;
}

/// The same indices, with a row for each element. It waits for the device.
template <operand E>
[[nodiscard]] device_array<std::int64_t> argwhere(const E& e) {
  constexpr const char* name = "argwhere";
  const auto flat = detail::nonzero_positions(name, e);
  device_array<std::int64_t> rows(detail::uninitialized{name}, {flat.size(), e.ndim()});
  detail::write_indices(name, flat, e.shape(), [&](int axis) {
    return region_of(rows).with({flat.size(), e.ndim(), axis});
  });
  return rows;
}

}  // namespace since_0_2
}  // namespace GPUARRAY_NAMESPACE
