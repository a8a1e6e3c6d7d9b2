#pragma once

#include <cstddef>
#include <cstdint>

#include <gpuarray/shape/bounded_sum.hpp>
#include <gpuarray/shape/layout.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// The addresses from `begin` up to `end`.
struct byte_range {
  std::intptr_t begin = 0;
  std::intptr_t end = 0;

  [[nodiscard]] bool meets(const byte_range& other) const {
    return begin < other.end && other.begin < end;
  }
  [[nodiscard]] bool covers(const byte_range& other) const {
    return begin <= other.begin && other.end <= end;
  }
};

/// Elements at real addresses.
struct footprint : layout {
  std::byte* base = nullptr;
  int itemsize = 1;
  /// A kernel gets only their address, and works out which of them to touch.
  bool is_fetched = false;

  bool operator==(const footprint&) const = default;

  [[nodiscard]] std::intptr_t address() const {
    return reinterpret_cast<std::intptr_t>(base) + offset * itemsize;
  }
  [[nodiscard]] std::byte* data() const { return base ? base + offset * itemsize : nullptr; }
  [[nodiscard]] std::int64_t nbytes() const { return size() * itemsize; }

  [[nodiscard, gnu::noinline]] byte_range range() const {
    byte_range result{address(), address() + itemsize};
    for (int axis = 0; axis < rank(); ++axis) {
      if (shape[axis] == 0) return {};
      const std::int64_t reach = (shape[axis] - 1) * strides[axis] * itemsize;
      (reach < 0 ? result.begin : result.end) += reach;
    }
    return result;
  }
};

/// For footprints whose ranges meet, as those of two columns of one matrix do.
GPUARRAY_PREBUILT bool may_share_a_byte(const footprint& a, const footprint& b) {
  const byte_range in_a = a.range();
  const byte_range in_b = b.range();
  // Walk up from the start of `a` and down from the end of `b`: can the two walks meet? They go in
  // whole elements where the two agree on what those are.
  const bool same_grid = a.itemsize == b.itemsize && (in_a.begin - in_b.begin) % a.itemsize == 0;
  const int unit = same_grid ? a.itemsize : 1;
  bounded_sum walk;
  for (const footprint* side : {&a, &b}) {
    walk.add_term(unit, side->itemsize / unit - 1);
    for (int axis = 0; axis < side->rank(); ++axis) {
      walk.add_term(magnitude(side->strides[axis]) * side->itemsize, side->shape[axis] - 1);
    }
  }
  return walk.may_equal(in_b.end - unit - in_a.begin);
}

/// False only if `a` and `b` share no byte.
inline bool may_overlap(const footprint& a, const footprint& b) {
  return a.range().meets(b.range()) && may_share_a_byte(a, b);
}

/// False only if no two indices name one element.
inline bool may_overlap_itself(const footprint& elements) {
  if (elements.is_contiguous()) return false;
  // Two such indices first differ on some axis: compare its first slab with its others.
  footprint first = elements;
  for (int axis = 0; axis < elements.rank(); ++axis) {
    footprint others = first;
    others.shape[axis] -= 1;
    others.offset += others.strides[axis];
    first.shape[axis] = 1;
    if (may_overlap(first, others)) return true;
  }
  return false;
}

/// Whether a kernel that reads `source` at the index where it writes `target` could read a new
/// value.
GPUARRAY_PREBUILT bool conflicts_elementwise(const footprint& target, const footprint& source) {
  const bool same_elements = !source.is_fetched && target.address() == source.address() &&
                             target.itemsize == source.itemsize &&
                             target.strides_over(target.shape) == source.strides_over(target.shape);
  return !same_elements && may_overlap(target, source);
}

}  // namespace GPUARRAY_NAMESPACE::detail
