#pragma once

#include <gpuarray/ops/products/labels.hpp>
#include <gpuarray/plan/product_plan.hpp>
#include <gpuarray/plan/tuning.hpp>

// Labelled regions as batches of matrices. Several labels make one side of a matrix where their
// strides let them, and a label of the result that does not fit there joins the batch.
namespace GPUARRAY_NAMESPACE::detail {

/// The last labels of `order`, as many as make one evenly spaced axis of `x`.
inline dims merging_labels(const labelled_region& x, const dims& order) {
  if (order.empty()) return order;
  const region axes = x.over(order);
  int first = order.size() - 1;
  while (first > 0 && axes.strides[first - 1] == axes.strides[first] * axes.shape[first]) --first;
  return select(order, ~axis_set::all(first));
}

/// `rows` and `cols` must each merge.
inline region as_matrices(const labelled_region& x, const dims& batch, const dims& rows,
                          const dims& cols) {
  region matrices = x.over(batch);
  for (const dims* side : {&rows, &cols}) {
    const region axes = x.over(*side);
    matrices.add_axis(axes.size(), axes.strides[-1]);
  }
  return matrices;
}

inline bool suits_blas(const labelled_region& x, const dims& rows, const dims& cols) {
  const region one = as_matrices(x, {}, rows, cols);
  return as_blas_matrix(one.shape[0], one.shape[1], one.strides[0], one.strides[1]).has_value();
}

/// Whether `part` of a side makes matrices so large that a copy for the `whole` would not pay. Each
/// element takes part in `uses` multiplications, and the more those are, the less a copy matters.
inline bool is_enough_of_side(const label_extents& extents, const dims& part, const dims& whole,
                              double uses) {
  const auto wanted = min_of<double>(uses / 2, tuning::contraction_ample_side);
  return part == whole || extents.size_of(set_of_labels(part)) >=
                              max_of<double>(wanted, tuning::contraction_least_side);
}

/// The order of the summed labels: that of the larger factor, unless it must be copied anyway.
inline dims depth_order(const labelled_region& larger, const labelled_region& smaller,
                        label_set summed) {
  const dims order = larger.outermost_first(summed);
  return merging_labels(larger, order) == order ? order : smaller.outermost_first(summed);
}

/// The labels of `own` that make a side of the matrices of factor `x`, or none if it needs a copy.
inline dims side_in_place(const label_extents& extents, const labelled_region& x, label_set own,
                          const dims& depth, double uses, bool for_blas) {
  const dims whole = x.outermost_first(own);
  const dims side = merging_labels(x, whole);
  const bool serves = merging_labels(x, depth) == depth &&
                      is_enough_of_side(extents, side, whole, uses) &&
                      (!for_blas || suits_blas(x, side, depth));
  return serves ? side : dims{};
}

/// The labels for a dense copy of `x`. The innermost label stays innermost if it can, for speed.
inline dims packed_order(const labelled_region& x, const dims& side, const dims& depth) {
  const bool side_is_inner = (label_bit(x.outermost_first(x.set())[-1]) & set_of_labels(side)) != 0;
  const dims matrix = side_is_inner ? joined_labels(depth, side) : joined_labels(side, depth);
  return joined_labels(x.outermost_first(~set_of_labels(matrix)), matrix);
}

}  // namespace GPUARRAY_NAMESPACE::detail
