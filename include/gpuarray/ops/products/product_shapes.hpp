#pragma once

#include <cstdint>

#include <gpuarray/plan/product_plan.hpp>

// NumPy's rules for the shapes of products.
namespace GPUARRAY_NAMESPACE::detail {

struct product_shape {
  dims shape;
  product_axes axes;
};

/// The axes from `begin` up to `end`.
constexpr axis_set axes_between(int begin, int end) {
  return {axis_set::all(end).bits & ~axis_set::all(begin).bits};
}

/// The length that `a` and `b` are summed over. Neither has rank 0.
inline std::int64_t aligned_depth(const char* name, const dims& a, const dims& b) {
  const std::int64_t of_a = extent_from_right(a, 0);
  const std::int64_t of_b = extent_from_right(b, b.size() > 1 ? 1 : 0);
  if (of_a != of_b) {
    throw shape_error(
        message(name, ": shapes ", a, " and ", b, " do not align: ", of_a, " != ", of_b));
  }
  return of_a;
}

/// A vector counts as a row on the left and a column on the right. Leading axes broadcast.
inline product_shape matmul_shape(const char* name, const dims& a, const dims& b) {
  if (a.empty() || b.empty()) {
    throw shape_error(message(name, ": shapes ", a, " and ", b,
                              " include a scalar, which has no axis to sum over; use *"));
  }
  const int rank = max_of(max_of(a.size(), b.size()), 2);
  product_shape result{{},
                       {rank, aligned_depth(name, a, b), axis_set::all(rank - a.size()),
                        axis_set::all(rank - max_of(b.size(), 2)), axis_set{}}};
  for (int i = rank - 1; i >= 2; --i) {
    const std::int64_t x = extent_from_right(a, i);
    const std::int64_t y = extent_from_right(b, i);
    if (x != y && x != 1 && y != 1) {
      throw shape_error(message(name, ": the batches of shapes ", a, " and ", b,
                                " do not broadcast: ", x, " != ", y));
    }
    result.shape.push_back(x == 1 ? y : x);
  }
  if (a.size() > 1) {
    result.shape.push_back(extent_from_right(a, 1));
  } else {
    result.axes.new_in_c.insert(rank - 2);
  }
  if (b.size() > 1) {
    result.shape.push_back(extent_from_right(b, 0));
  } else {
    result.axes.new_in_b.insert(rank - 1);
    result.axes.new_in_c.insert(rank - 1);
  }
  check_shape(name, result.shape);
  return result;
}

/// As matmul, except that scalars multiply, and that every row of `a` meets every matrix of `b`.
inline product_shape dot_shape(const dims& a, const dims& b) {
  if (!a.empty() && !b.empty() && b.size() <= 2) return matmul_shape("dot", a, b);
  const bool scales = a.empty() || b.empty();
  const int rank = a.size() + b.size() + (scales ? 2 : -1);
  if (rank > max_rank) {
    throw shape_error(
        message("dot: shapes ", a, " and ", b, " need more than ", max_rank, " axes to multiply"));
  }
  if (scales) {
    return {a.empty() ? b : a,
            {rank, 1, axes_between(a.size(), rank), axes_between(b.size(), rank),
             axes_between(rank - 2, rank)}};
  }
  product_shape result{select(a, axis_set::all(a.size() - 1)),
                       {rank, aligned_depth("dot", a, b), axes_between(a.size() - 1, rank - 1),
                        axis_set::all(a.size() - 1), axes_between(rank - 2, rank - 1)}};
  for (int axis = 0; axis < b.size(); ++axis) {
    if (axis != b.size() - 2) result.shape.push_back(b[axis]);
  }
  check_shape("dot", result.shape);
  return result;
}

}  // namespace GPUARRAY_NAMESPACE::detail
