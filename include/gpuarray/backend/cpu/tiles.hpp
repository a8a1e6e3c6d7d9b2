#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/backend/cpu/parallel.hpp>
#include <gpuarray/base/formula.hpp>
#include <gpuarray/base/loop_nest.hpp>

// A formula runs over a tile in one vectorised loop. Operands that are dense there are used where
// they lie, and the others pass through a buffer that fits the first-level cache.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// A rectangle of the two innermost loops of a nest.
struct tile {
  const loop_nest* nest;
  std::int64_t col;
  std::int64_t row;
  std::int64_t plane;
  int cols;
  int rows;

  [[nodiscard]] int size() const { return cols * rows; }

  /// The index of the first element. The others follow it, unless the tiling is transposed.
  [[nodiscard]] std::int64_t first_index() const {
    return (plane * (nest->rank() > 1 ? nest->extents[1] : 1) + row) * nest->extents[0] + col;
  }
};

class tiling {
 public:
  explicit tiling(const loop_nest& nest, std::int64_t most_cols = tuning::cpu_tile_elements)
      : nest_(&nest),
        height_(nest.rank() > 1 ? nest.extents[1] : 1),
        cols_(nest.extents[0] < most_cols && nest.extents[0] > 0 ? nest.extents[0] : most_cols),
        rows_(tuning::cpu_tile_elements / cols_),
        across_(ceil_div(nest.extents[0], cols_)),
        down_(ceil_div(height_, rows_)),
        count_(nest.size() == 0 ? 0 : nest.size() / (nest.extents[0] * height_) * across_ * down_) {
  }

  [[nodiscard]] std::int64_t count() const { return count_; }

  tile operator[](std::int64_t index) const {
    const auto clip = [](std::int64_t a, std::int64_t b) {
      return static_cast<int>(a < b ? a : b);
    };
    if (count_ == 1) return {nest_, 0, 0, 0, clip(cols_, nest_->extents[0]), clip(rows_, height_)};
    const std::int64_t col = index % across_ * cols_;
    const std::int64_t row = index / across_ % down_ * rows_;
    return {nest_,
            col,
            row,
            index / across_ / down_,
            clip(cols_, nest_->extents[0] - col),
            clip(rows_, height_ - row)};
  }

 private:
  const loop_nest* nest_;
  std::int64_t height_;
  std::int64_t cols_;
  std::int64_t rows_;
  std::int64_t across_;
  std::int64_t down_;
  std::int64_t count_;
};

/// The bytes that enclosing loops have moved each of N operands.
template <int N>
struct cursor {
  std::intptr_t bytes[N] = {};

  [[nodiscard]] cursor moved(const loop_nest& nest, std::int64_t index) const {
    cursor result = *this;
    for (int k = 0; k < N; ++k) {
      const walk& operand = nest.operands[k];
      result.bytes[k] += operand.origin + nest.offset_of(operand, index) * operand.itemsize;
    }
    return result;
  }
};

/// One operand's part of a tile.
struct tile_view {
  std::intptr_t address = 0;
  std::int64_t col_stride = 0;
  std::int64_t row_stride = 0;
  int cols = 0;
  int rows = 0;

  tile_view() = default;
  tile_view(const tile& part, int k, std::intptr_t moved) : cols(part.cols), rows(part.rows) {
    const walk& operand = part.nest->operands[k];
    col_stride = operand.strides[0];
    row_stride = part.nest->rank() > 1 ? operand.strides[1] : 0;
    const std::int64_t offset = part.col * col_stride + part.row * row_stride +
                                part.nest->offset_of(operand, part.plane, 2);
    address = moved + operand.origin + offset * operand.itemsize;
  }

  bool operator==(const tile_view&) const = default;

  template <class T>
  [[nodiscard]] T* data() const {
    return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
  }

  [[nodiscard]] bool is_dense() const {
    return (col_stride == 1 || cols == 1) && (row_stride == cols || rows == 1);
  }

  /// Calls `visit(index in the tile, offset in memory)`, in the order that suits the memory.
  template <class Visit>
  void for_each(const Visit& visit) const {
    if (rows > 1 &&
        (cols < 8 || (row_stride != 0 && magnitude(row_stride) < magnitude(col_stride)))) {
      for (int c = 0; c < cols; ++c) {
        for (int r = 0; r < rows; ++r) visit(r * cols + c, r * row_stride + c * col_stride);
      }
    } else if (col_stride == 1) {
      for (int r = 0; r < rows; ++r) {
        GPUARRAY_SIMD
        for (int c = 0; c < cols; ++c) visit(r * cols + c, r * row_stride + c);
      }
    } else {
      for (int r = 0; r < rows; ++r) {
        for (int c = 0; c < cols; ++c) visit(r * cols + c, r * row_stride + c * col_stride);
      }
    }
  }
};

template <class T>
class source {
 public:
  using value_type = std::conditional_t<std::is_same_v<T, position>, std::int64_t, T>;

  const value_type* read(const tile_view& view) {
    if constexpr (std::is_same_v<T, position>) {
      view.for_each([&](int i, std::int64_t offset) { buffer_[i] = view.address + offset; });
    } else {
      const T* data = view.data<T>();
      if (view.is_dense()) return data;
      // A broadcast input often shows the same tile again.
      if (view == buffered_) return buffer_;
      view.for_each([&](int i, std::int64_t offset) { buffer_[i] = data[offset]; });
      buffered_ = view;
    }
    return buffer_;
  }

 private:
  tile_view buffered_;
  value_type buffer_[tuning::cpu_tile_elements];
};

template <class T>
class source<skipped<T>> {
 public:
  using value_type = void;
  static const void* read(const tile_view& /*view*/) { return nullptr; }
};

template <class T>
class sink {
 public:
  /// Where to write the tile before `flush`.
  T* open(const tile_view& view) {
    view_ = view;
    return view.is_dense() ? view.data<T>() : buffer_;
  }

  void flush() {
    if (view_.is_dense()) return;
    T* data = view_.data<T>();
    view_.for_each([&](int i, std::int64_t offset) { data[offset] = buffer_[i]; });
  }

 private:
  tile_view view_;
  T buffer_[tuning::cpu_tile_elements];
};

/// Element i of a tile of each input, as the values of a formula.
template <class Pointers>
struct element_of {
  const Pointers& pointers;
  int i;

  template <int K>
  [[nodiscard]] GPUARRAY_DEVICE auto get() const {
    return detail::get<K>(pointers)[i];
  }
};

template <class Formula, class Pointers>
GPUARRAY_DEVICE auto evaluate(const Formula& formula, const Pointers& pointers, int i) {
  return formula.template at<0>(element_of<Pointers>{pointers, i});
}

/// Reads tiles of `Inputs`, which are the operands from `first` on.
template <class Inputs, class Indices = typename Inputs::indices>
class tile_reader;

template <class... Inputs, std::size_t... K>
class tile_reader<type_list<Inputs...>, std::index_sequence<K...>> {
 public:
  explicit tile_reader(int first) : first_(first) {}

  template <int N>
  tuple<const typename source<Inputs>::value_type*...> read([[maybe_unused]] const tile& part,
                                                            [[maybe_unused]] const cursor<N>& at) {
    return {{detail::get<K>(sources_).read({part, first_ + int{K}, at.bytes[first_ + K]})}...};
  }

 private:
  int first_;
  tuple<source<Inputs>...> sources_;
};

}  // namespace GPUARRAY_NAMESPACE::detail::backend
