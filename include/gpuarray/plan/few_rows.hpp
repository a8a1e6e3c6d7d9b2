#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <gpuarray/plan/product_plan.hpp>
#include <gpuarray/plan/tuning.hpp>

// A product of a few *rows* with one matrix of *weights*, which takes as long as reading those. If
// the weights are the left factor, the rows are the columns of the right one.
namespace GPUARRAY_NAMESPACE::detail {

struct few_rows_plan {
  enum operand : std::uint8_t { rows, weights, output };
  static constexpr int col_axis = 0;
  static constexpr int row_axis = 1;

  /// After the output come the other inputs of the statement.
  loop_nest loops;
  std::int64_t depth;
  std::int64_t rows_step;  // along the depth
  std::int64_t weights_step;
  double scale;
  /// Whether the weights are known to be final even before the previous launch has ended.
  bool has_settled_weights = false;

  [[nodiscard]] std::int64_t col_count() const { return loops.extents[col_axis]; }
  [[nodiscard]] std::int64_t row_count() const { return loops.extents[row_axis]; }

  [[nodiscard]] std::int64_t stride(int k, int axis) const {
    return loops.operands[k].strides[axis];
  }
};

/// Whether a result of this shape has few rows, of `cols` elements each.
inline bool has_few_rows(const dims& shape, std::int64_t cols) {
  return cols >= tuning::few_rows_least_side && shape.product() / cols <= tuning::few_rows;
}

/// The axis of the raised result along which factor `side` has its own lines.
inline int axis_of_factor(const product_axes& axes, int side) { return axes.rank - 2 + side; }

/// The factor, 0 or 1, that could be the weights, or -1.
inline int side_of_weights(const product_axes& axes, const dims& result) {
  const dims shape = interleave(result, axes.new_in_c, axes.rank, 1);
  for (const int side : {1, 0}) {
    const std::int64_t cols = shape[axis_of_factor(axes, side)];
    if (!has_few_rows(shape, cols) || axes.depth < tuning::few_rows_least_side) continue;
    if (axes.depth >= tuning::few_rows_least_weights / cols) return side;
  }
  return -1;
}

/// `around` has the output, and then the inputs that broadcast to it. It is empty unless all rows
/// meet the same weights, and one loop takes every operand through them.
inline std::optional<few_rows_plan> plan_few_rows(const product_axes& axes, int side, double scale,
                                                  const footprint& rows, const footprint& weights,
                                                  const std::vector<const footprint*>& around) {
  using plan = few_rows_plan;
  const axis_set new_in[] = {axes.new_in_a, axes.new_in_b};
  std::vector<strided_operand> strided(plan::output + around.size());
  raise_rank(strided[plan::rows], rows, rows.rank(), new_in[1 - side], axes.rank);
  raise_rank(strided[plan::weights], weights, weights.rank(), new_in[side], axes.rank);
  for (std::size_t k = 0; k < around.size(); ++k) {
    raise_rank(strided[plan::output + k], *around[k], around[0]->rank(), axes.new_in_c, axes.rank);
  }
  // Each factor has the depth where the other has its lines.
  const int col_axis = axis_of_factor(axes, side);
  const std::int64_t rows_step = std::exchange(strided[plan::rows].strides[col_axis], 0);
  const std::int64_t weights_step =
      std::exchange(strided[plan::weights].strides[axis_of_factor(axes, 1 - side)], 0);

  const dims shape = interleave(around[0]->shape, axes.new_in_c, axes.rank, 1);
  loop_nest loops =
      make_nest(shape, strided, row_major_order(axes.rank), ~axis_set{1U << col_axis});
  if (loops.rank() > 1 || loops.operands[plan::weights].strides[0] != 0) return std::nullopt;
  loops.extents = {shape[col_axis], loops.extents[0]};
  for (std::size_t k = 0; k < strided.size(); ++k) {
    dims& strides = loops.operands[k].strides;
    strides = {strided[k].strides[col_axis], strides[0]};
  }
  return plan{std::move(loops), axes.depth, rows_step, weights_step, scale};
}

}  // namespace GPUARRAY_NAMESPACE::detail
