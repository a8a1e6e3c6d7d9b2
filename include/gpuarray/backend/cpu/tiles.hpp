#pragma once

#include <cstddef>
#include <cstdint>

#include <gpuarray/backend/cpu/parallel.hpp>
#include <gpuarray/plan/loop_nest.hpp>

// The unit of work is a tile, which fits the first-level cache.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// One iteration of a nest around the tiled one, if there is any.
struct loop_step {
  const loop_nest* nest = nullptr;
  std::int64_t index = 0;

  /// The bytes by which it moves operand `k`.
  [[nodiscard]] std::intptr_t shift(int k) const {
    if (nest == nullptr) return 0;
    const strided_operand& operand = nest->operands[k];
    return operand.origin + nest->offset_of(operand, index) * operand.itemsize;
  }
};

/// Where one operand keeps its part of a tile.
struct tile_view {
  std::intptr_t address = 0;
  std::int64_t col_stride = 0;
  std::int64_t row_stride = 0;
  int cols = 0;
  int rows = 0;

  bool operator==(const tile_view&) const = default;

  template <class T>
  [[nodiscard]] T* at(int row, int col) const {
    const std::int64_t offset = row * row_stride + col * col_stride;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<T*>(address + offset * std::int64_t{sizeof(T)});
  }

  [[nodiscard]] bool is_dense() const {
    return (col_stride == 1 || cols == 1) && (row_stride == cols || rows == 1);
  }

  /// The same rectangle, row after row in `buffer`.
  [[nodiscard]] tile_view dense_in(void* buffer) const {
    return {reinterpret_cast<std::intptr_t>(buffer), 1, cols, cols, rows};
  }

  [[nodiscard]] tile_view transposed() const {
    return {address, row_stride, col_stride, rows, cols};
  }
};

/// A rectangle of the two innermost loops of a nest.
struct tile {
  const loop_nest* nest;
  std::int64_t col;
  std::int64_t row;
  std::int64_t plane;
  int cols;
  int rows;
  loop_step outer = {};
  loop_step nested = {};

  [[nodiscard]] int size() const { return cols * rows; }

  /// The index of the first element. The others follow it, unless the tiling is transposed.
  [[nodiscard]] std::int64_t first_index() const {
    return (plane * (nest->rank() > 1 ? nest->extents[1] : 1) + row) * nest->extents[0] + col;
  }

  [[nodiscard]] GPUARRAY_DEVICE tile_view view(int k) const {
    const strided_operand& operand = nest->operands[k];
    const std::int64_t col_stride = operand.strides[0];
    const std::int64_t row_stride = nest->rank() > 1 ? operand.strides[1] : 0;
    const std::int64_t offset =
        col * col_stride + row * row_stride + nest->offset_of(operand, plane, 2);
    return {operand.origin + offset * operand.itemsize + outer.shift(k) + nested.shift(k),
            col_stride, row_stride, cols, rows};
  }
};

/// The tiles of a nest in row-major order. Short rows share a tile, and long ones are cut.
class tiling {
 public:
  explicit tiling(const loop_nest& nest, std::int64_t most_cols = tuning::cpu_tile_elements,
                  bool shares_tiles = true)
      : nest_(&nest),
        height_(nest.rank() > 1 ? nest.extents[1] : 1),
        cols_(nest.extents[0] > 0 ? at_most(nest.extents[0], most_cols) : 1),
        rows_(shares_tiles ? tuning::cpu_tile_elements / cols_ : 1),
        across_(ceil_div(nest.extents[0], cols_)),
        down_(ceil_div(height_, rows_)),
        count_(nest.size() == 0 ? 0 : nest.size() / (nest.extents[0] * height_) * across_ * down_) {
  }

  [[nodiscard]] const loop_nest& nest() const { return *nest_; }
  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] std::int64_t across() const { return across_; }

  [[nodiscard]] tile at(std::int64_t index, loop_step outer = {}) const {
    const std::int64_t col = index % across_ * cols_;
    const std::int64_t row = index / across_ % down_ * rows_;
    return {nest_,
            col,
            row,
            index / across_ / down_,
            at_most(nest_->extents[0] - col, cols_),
            at_most(height_ - row, rows_),
            outer};
  }

 private:
  const loop_nest* nest_;
  std::int64_t height_;
  int cols_;
  int rows_;
  std::int64_t across_;
  std::int64_t down_;
  std::int64_t count_;
};

/// One nest with the single loop of `row` inside those of `rows`, so that a tile can span rows.
inline loop_nest join(loop_nest row, const loop_nest& rows) {
  for (const std::int64_t extent : rows.extents) row.extents.push_back(extent);
  for (std::size_t k = 0; k < row.operands.size(); ++k) {
    row.operands[k].origin += rows.operands[k].origin;
    for (const std::int64_t stride : rows.operands[k].strides) {
      row.operands[k].strides.push_back(stride);
    }
  }
  return row;
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
