#pragma once

#include <cstdint>

#include <gpuarray/array/expr/node.hpp>
#include <gpuarray/plan/tuning.hpp>

// Which reductions are too large to store.
namespace GPUARRAY_NAMESPACE::detail {

/// Whether a node has far more elements than it reads, as the distances between two sets of points.
GPUARRAY_PREBUILT bool outgrows_operands(const node& of) {
  std::int64_t read = 0;
  walk(of, [&](const node& /*at*/, const edge& next) {
    if (next.from && next.from->is_elementwise) return true;
    read += next.from ? next.from->shape.product()
                      : distinct_count(next.elements.shape, next.elements.strides);
    return false;
  });
  return of.shape.product() / tuning::pairs_growth > read;
}

/// Whether some reduction below `root` passes `test`.
inline bool has_reduction_below(const node& root, callback<bool(const node&)> test) {
  bool found = false;
  walk(root, [&](const node& /*at*/, const edge& next) {
    found = found || (next.from && next.from->axes.bits != 0 && test(*next.from));
    return !found;
  });
  return found;
}

/// Whether storing a reduction of pairs below `root` would take far more elements than `results`.
inline bool has_pairs_below(const node& root, std::int64_t results) {
  return has_reduction_below(root, [&](const node& reduced) {
    return reduced.shape.product() / tuning::pairs_growth > results && outgrows_operands(reduced);
  });
}

}  // namespace GPUARRAY_NAMESPACE::detail
