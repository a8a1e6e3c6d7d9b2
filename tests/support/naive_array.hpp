// The reference of the property tests: a host array whose every operation visits each index in
// turn, with no strides to merge and no schedule to choose.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

namespace support {

using integers = std::vector<std::int64_t>;

inline std::int64_t product(const integers& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>());
}

// Calls visit(index) for every index of the shape, in row-major order.
template <class Visit>
void for_each_index(const integers& shape, Visit visit) {
  integers index(shape.size(), 0);
  for (std::int64_t left = product(shape); left > 0; --left) {
    visit(index);
    for (std::size_t axis = shape.size(); axis > 0 && ++index[axis - 1] == shape[axis - 1];
         --axis) {
      index[axis - 1] = 0;
    }
  }
}

// The row-major position of an index. As in broadcasting, extra leading entries of the index are
// ignored, and so are those for axes of length 1.
inline std::size_t position_in(const integers& shape, const integers& index) {
  const std::size_t extra = index.size() - shape.size();
  std::int64_t position = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    position = (position * shape[axis]) + (shape[axis] == 1 ? 0 : index[extra + axis]);
  }
  return static_cast<std::size_t>(position);
}

struct naive_array {
  integers shape;
  std::vector<double> values;

  double operator[](const integers& index) const { return values[position_in(shape, index)]; }
};

// The array whose element at each index is formula(index).
template <class Formula>
naive_array naive_tabulate(const integers& shape, Formula formula) {
  naive_array result{shape, {}};
  result.values.reserve(static_cast<std::size_t>(product(shape)));
  for_each_index(shape, [&](const integers& index) { result.values.push_back(formula(index)); });
  return result;
}

// The shape without these axes, which may be negative, or with length 1 for them.
inline integers reduced_shape(integers shape, const integers& axes, bool keepdims) {
  const auto rank = static_cast<std::int64_t>(shape.size());
  for (const std::int64_t axis : axes) {
    shape[static_cast<std::size_t>((axis + rank) % rank)] = keepdims ? 1 : -1;
  }
  std::erase(shape, -1);
  return shape;
}

// Each element of the result is summarize(the elements that it reduces, in row-major order).
template <class Summarize>
naive_array naive_reduce(const naive_array& a, const integers& axes, bool keepdims,
                         Summarize summarize) {
  const integers kept = reduced_shape(a.shape, axes, true);
  std::vector<std::vector<double>> groups(static_cast<std::size_t>(product(kept)));
  for_each_index(a.shape, [&](const integers& index) {
    groups[position_in(kept, index)].push_back(a[index]);
  });
  naive_array result{reduced_shape(a.shape, axes, keepdims), {}};
  for (const auto& group : groups) {
    result.values.push_back(summarize(group));
  }
  return result;
}

}  // namespace support
