#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <gpuarray/plan/loop_nest.hpp>
#include <gpuarray/plan/product_rule.hpp>
#include <gpuarray/types/element.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Brings the three arrays of a product to one rank, as batches of matrices, by axes of length 1.
struct product_axes {
  int rank;
  std::int64_t depth;
  axis_set new_in_a;
  axis_set new_in_b;
  axis_set new_in_c;
};

/// The fast kernels for 16 bits want every matrix's rows a multiple of so many elements apart.
inline constexpr int blas_row_alignment = 8;

/// A matrix as BLAS takes it: rows `leading` elements apart, or, if `transposed`, columns.
struct blas_matrix {
  bool transposed;
  std::int64_t leading;

  bool operator==(const blas_matrix&) const = default;
};

inline std::optional<blas_matrix> as_blas_matrix(std::int64_t rows, std::int64_t cols,
                                                 std::int64_t row_stride, std::int64_t col_stride) {
  if ((cols == 1 || col_stride == 1) && (rows == 1 || row_stride >= cols)) {
    return blas_matrix{false, rows == 1 ? cols : row_stride};
  }
  if ((rows == 1 || row_stride == 1) && (cols == 1 || col_stride >= rows)) {
    return blas_matrix{true, cols == 1 ? rows : col_stride};
  }
  return std::nullopt;
}

/// One sum of `depth` products at each step of `loops`.
struct product_plan {
  enum operand : std::uint8_t { c, a, b, addend, operand_count };
  static constexpr int col_axis = 0;
  static constexpr int row_axis = 1;
  static constexpr int batch_axis = 2;

  /// Columns, rows, and at least one batch axis, the longest first.
  loop_nest loops;
  std::int64_t depth;
  std::int64_t a_step;  // along the depth
  std::int64_t b_step;
  product_rule rule;
  /// If not null, the sums are there already, in the order of `loops`, and `depth` is 0.
  const void* sums = nullptr;
  /// If not null, a contiguous row that is added too. Only BLAS takes one.
  const void* bias = nullptr;

  [[nodiscard]] std::int64_t cols() const { return loops.extents[col_axis]; }
  [[nodiscard]] std::int64_t rows() const { return loops.extents[row_axis]; }
  [[nodiscard]] std::int64_t batch() const { return loops.extents[batch_axis]; }
  [[nodiscard]] std::int64_t matrices() const { return loops.size() / (rows() * cols()); }

  /// Multiply-adds for one matrix. It is floating, since that may be more than 64 bits can count.
  [[nodiscard]] double matrix_work() const {
    return static_cast<double>(rows() * cols()) * static_cast<double>(depth);
  }

  [[nodiscard]] std::int64_t stride(operand k, int axis) const {
    return loops.operands[k].strides[axis];
  }

  /// The first element of a matrix, counting through all batch axes.
  template <class T>
  [[nodiscard]] T* matrix(operand k, std::int64_t number) const {
    const strided_operand& of = loops.operands[k];
    const std::int64_t offset = number > 0 ? loops.offset_of(of, number, batch_axis) : 0;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<T*>(of.origin + offset * of.itemsize);
  }

  /// Empty if no leading dimension describes the operand. cuBLAS can fault where rows lie 2 GiB
  /// apart, so a slice of such an array counts as that too, and is packed.
  [[nodiscard]] std::optional<blas_matrix> for_blas(operand k) const {
    if (stride(k, batch_axis) < 0) return std::nullopt;
    const std::int64_t height = k == b ? depth : rows();
    const std::int64_t width = k == a ? depth : cols();
    const auto form = as_blas_matrix(height, width, k == b ? b_step : stride(k, row_axis),
                                     k == a ? a_step : stride(k, col_axis));
    const bool is_far_apart = form && form->leading > (form->transposed ? height : width) &&
                              form->leading * loops.operands[k].itemsize >= settings().piece_limit;
    return is_far_apart ? std::nullopt : form;
  }

  /// Turns to c' = b' @ a' if that makes the rows of c contiguous, or one long row of them.
  void make_row_major() {
    const bool columns_are_contiguous = rows() > 1 && stride(c, row_axis) == 1;
    const bool is_spaced_row = rows() == 1 && cols() > 1 && stride(c, col_axis) != 1;
    if (!columns_are_contiguous && !is_spaced_row) return;
    swap_loops(loops, row_axis, col_axis);
    std::swap(loops.operands[a], loops.operands[b]);
    std::swap(a_step, b_step);
  }
};

/// Whether `row` is one contiguous row for all of `c`.
inline bool is_bias_for(const layout& c, const layout& row) {
  const std::int64_t cols = extent_from_right(c.shape, 0);
  return cols > 1 && row.size() == cols && extent_from_right(row.shape, 0) == cols &&
         row.strides[-1] == 1;
}

/// Fills in a fresh operand over `rank` axes: the new ones, and `old_rank` that `elements`
/// broadcast to.
inline void raise_rank(strided_operand& to, const footprint& elements, int old_rank,
                       axis_set new_axes, int rank) {
  to.origin = elements.address();
  to.itemsize = elements.itemsize;
  const bool is_empty = elements.size() == 0;  // then its address may be null
  for (int axis = 0, own = elements.rank() - old_rank; axis < rank; ++axis) {
    const bool is_new = new_axes.contains(axis);
    const bool moves = !is_empty && !is_new && own >= 0 && elements.shape[own] != 1;
    to.strides.push_back(moves ? elements.strides[own] : 0);
    if (!is_new) ++own;
  }
}

/// `c` must have elements, and `addend` must broadcast to it.
inline product_plan plan_product(const product_axes& axes, const product_rule& rule,
                                 const footprint& c, const footprint& a, const footprint& b,
                                 const footprint& addend) {
  using plan = product_plan;
  std::vector<strided_operand> strided(plan::operand_count);
  raise_rank(strided[plan::c], c, c.rank(), axes.new_in_c, axes.rank);
  raise_rank(strided[plan::a], a, a.rank(), axes.new_in_a, axes.rank);
  raise_rank(strided[plan::b], b, b.rank(), axes.new_in_b, axes.rank);
  raise_rank(strided[plan::addend], addend, c.rank(), axes.new_in_c, axes.rank);
  const dims shape = interleave(c.shape, axes.new_in_c, axes.rank, 1);
  const int last = axes.rank - 1;
  const std::int64_t a_step = std::exchange(strided[plan::a].strides[last], 0);
  const std::int64_t b_step = std::exchange(strided[plan::b].strides[last - 1], 0);
  std::int64_t col_strides[plan::operand_count];
  for (int k = 0; k < plan::operand_count; ++k) col_strides[k] = strided[k].strides[last];

  // A batch that shares one b merges into the rows, which makes one large product of many.
  loop_nest loops =
      make_nest(shape, std::move(strided), row_major_order(axes.rank), axis_set::all(last));
  const bool has_rows = shape[last - 1] > 1 || (loops.operands[plan::b].strides[0] == 0 &&
                                                loops.operands[plan::a].strides[0] != 0);
  const auto complete = [&](dims& list, std::int64_t for_cols, std::int64_t for_missing) {
    const int added = has_rows ? 1 : 2;
    for (int i = 0; i < added; ++i) list.push_back(0);
    for (int i = list.size() - 1; i > 0; --i) list[i] = i >= added ? list[i - added] : for_missing;
    list[plan::col_axis] = for_cols;
    if (list.size() == plan::batch_axis) list.push_back(for_missing);
  };
  complete(loops.extents, shape[last], 1);
  for (int k = 0; k < plan::operand_count; ++k) {
    complete(loops.operands[k].strides, col_strides[k], 0);
  }

  plan result{std::move(loops), axes.depth, a_step, b_step, rule};
  for (int axis = plan::batch_axis + 1; axis < result.loops.rank(); ++axis) {
    if (result.loops.extents[axis] > result.batch())
      swap_loops(result.loops, axis, plan::batch_axis);
  }
  return result;
}

}  // namespace GPUARRAY_NAMESPACE::detail
