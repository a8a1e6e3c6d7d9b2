#pragma once

#include <cstdint>

#include <gpuarray/runtime/memory/storage.hpp>

// Regions whose axes have labels, as those of `einsum` do. A label is a number below 64.
namespace GPUARRAY_NAMESPACE::detail {

using label_set = std::uint64_t;

inline constexpr int label_count = 64;

constexpr label_set label_bit(std::int64_t label) { return label_set{1} << label; }

inline label_set set_of_labels(const dims& labels) {
  label_set set = 0;
  for (const std::int64_t label : labels) set |= label_bit(label);
  return set;
}

inline dims joined_labels(dims first, const dims& second) {
  for (const std::int64_t label : second) first.push_back(label);
  return first;
}

/// No label repeats, and no axis has length 1.
struct labelled_region {
  region elements;
  dims labels;

  /// Axes of length 1 go, since they broadcast. Those with the same label become their diagonal.
  labelled_region(const region& given, const dims& given_labels)
      : elements(given.with({{}, {}, given.offset})) {
    for (int axis = 0; axis < given.rank(); ++axis) {
      if (given.shape[axis] == 1) continue;
      if (const int earlier = axis_of(given_labels[axis]); earlier >= 0) {
        elements.strides[earlier] += given.strides[axis];
      } else {
        labels.push_back(given_labels[axis]);
        elements.add_axis(given.shape[axis], given.strides[axis]);
      }
    }
  }

  [[nodiscard]] label_set set() const { return set_of_labels(labels); }

  /// -1 if no axis has this label.
  [[nodiscard]] int axis_of(std::int64_t label) const {
    int axis = labels.size() - 1;
    while (axis >= 0 && labels[axis] != label) --axis;
    return axis;
  }

  /// An axis for each label of `order`, of length 1 if there is none here. Others stay at step 0.
  [[nodiscard]] region over(const dims& order) const {
    layout arranged{{}, {}, elements.offset};
    for (const std::int64_t label : order) {
      const int axis = axis_of(label);
      arranged.add_axis(axis < 0 ? 1 : elements.shape[axis], axis < 0 ? 0 : elements.strides[axis]);
    }
    return elements.with(arranged);
  }

  /// Those of the labels that are `wanted`, from the largest stride to the smallest.
  [[nodiscard]] dims outermost_first(label_set wanted) const {
    const dims axes = axes_by_stride(elements.strides);
    dims order;
    for (int k = axes.size() - 1; k >= 0; --k) {
      if ((wanted & label_bit(labels[axes[k]])) != 0) order.push_back(labels[axes[k]]);
    }
    return order;
  }
};

/// The length of each label's axes.
struct label_extents {
  std::int64_t of[label_count] = {};

  [[nodiscard]] dims shape_of(const dims& labels) const {
    dims shape;
    for (const std::int64_t label : labels) shape.push_back(of[label]);
    return shape;
  }

  /// A `double`, since the product may overflow 64 bits.
  [[nodiscard]] double size_of(label_set set) const {
    double size = 1;
    for (; set != 0; set &= set - 1) size *= static_cast<double>(of[__builtin_ctzll(set)]);
    return size;
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
