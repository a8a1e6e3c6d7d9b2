#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/backend/cuda/kernels/pack.hpp>
#include <gpuarray/backend/cuda/kernels/team.hpp>
#include <gpuarray/backend/cuda/kernels/tensor_cores.hpp>
#include <gpuarray/backend/cuda/product_tuning.hpp>

// What a warp holds of the weights in a product of few rows, and how it multiplies the rows by it.
// A lane has a few *lines*, which are packs along whichever axis is contiguous.
namespace GPUARRAY_NAMESPACE::detail::backend {

template <class T, class Weight>
inline constexpr int weight_patch_side = sizeof(Weight) <= 2 && sizeof(T) <= 4 ? 8 : 4;

/// Counted from the first weight of a warp.
struct weight_place {
  int depth;
  int col;
};

/// The rows, from the warp's first depth on.
template <class T>
struct row_window {
  const T* first;
  std::int64_t stride;
  int count;
  int depth;  // that is left

  template <int V>
  [[nodiscard]] GPUARRAY_DEVICE pack<T, V> load(int row, int at) const {
    if (row >= count || at >= depth) return {};
    return *reinterpret_cast<const pack<T, V>*>(first + (row * stride + at));
  }
};

/// A lane holds a square. `1 << across_shift` of them lie side by side, and the rest below.
template <class T, class Weight>
struct plain_patch {
  using real = compute_t<T>;
  static constexpr int side = weight_patch_side<T, Weight>;
  /// So many lines lie this far apart. Any further ones are 32 deeper.
  static constexpr int square_lines = side;
  static constexpr int line_spacing = 1;

  bool is_along_depth;
  int across_shift;
  pack<Weight, side> lines[side] = {};
  pack<T, side> values[tuning::few_plain_rows] = {};
  real sums[tuning::few_plain_rows][side] = {};

  [[nodiscard]] GPUARRAY_DEVICE weight_place first_line() const {
    const int lane = static_cast<int>(threadIdx.x) % warp_size;
    return {(lane >> across_shift) * side, (lane & ((1 << across_shift) - 1)) * side};
  }

  GPUARRAY_DEVICE void hold(int line, pack<Weight, side> loaded) { lines[line] = loaded; }

  /// Readies the lines that have been loaded.
  GPUARRAY_DEVICE void arrange() {}

  GPUARRAY_DEVICE void load(const row_window<T>& rows) {
    for_each_of<tuning::few_plain_rows>(
        [&](int row) { values[row] = rows.template load<side>(row, first_line().depth); });
  }

  GPUARRAY_DEVICE void multiply(int rows) {
    const auto take = [&](const auto& weight) {
      for_each_of<tuning::few_plain_rows>([&](int row) {
        if (row >= rows) return;
        for_each_of<side * side>([&](int k) {
          sums[row][k % side] +=
              convert<real>(values[row].get(k / side)) * convert<real>(weight(k / side, k % side));
        });
      });
    };
    if (is_along_depth) {
      take([&](int depth, int col) { return lines[col].get(depth); });
    } else {
      take([&](int depth, int col) { return lines[depth].get(col); });
    }
  }

  /// Calls `put(row, col, sum)` in one lane for each of the warp's sums, and starts them anew.
  template <class Put>
  GPUARRAY_DEVICE void drain(int rows, const Put& put) {
    constexpr int alike = warp_size / side;
    const int lane = static_cast<int>(threadIdx.x) % warp_size;
    for_each_of<tuning::few_plain_rows>([&](int row) {
      if (row >= rows) return;
      const real sum = down_warp<side>(sums[row]);
      if (lane % alike >> across_shift == 0) put(row, first_line().col + lane / alike, sum);
      for (real& each : sums[row]) each = 0;
    });
  }

  /// Adds up the squares that lie one below another. At each exchange a lane gives away half of its
  /// columns, so in the end the lane's leading bits say which one it has.
  template <int Cols>
  GPUARRAY_DEVICE real down_warp(real (&own)[side]) const {
    constexpr int kept = Cols / 2;
    constexpr int distance = warp_size / side * Cols / 2;
    if constexpr (kept == 0) {
      for (int gap = distance; gap >> across_shift > 0; gap /= 2) own[0] += of_partner(own[0], gap);
      return own[0];
    } else {
      const bool is_upper = (threadIdx.x & distance) != 0;
      for_each_of<kept>([&](int j) {
        const real given = is_upper ? own[j] : own[j + kept];
        own[j] = (is_upper ? own[j + kept] : own[j]) + of_partner(given, distance);
      });
      return down_warp<kept>(own);
    }
  }
};

/// The same for 16 bits on tensor cores, which take eight rows in the time of one. A warp holds two
/// squares of 32 × 32, one below the other, as a `plain_patch` with an `across_shift` of 2 would.
///
/// A sum may take the depth in any order. So the words of a line count as neighbours in four
/// different squares of 8 × 8, and `spread` orders the lines to match.
template <class T, class Weight>
struct tensor_patch {
  static constexpr int side = 8;
  static constexpr int square_lines = 4;
  static constexpr int line_spacing = 2;

  bool is_along_depth;
  int across_shift;
  /// By half of the depth, line and word. Once arranged, the last two are column and depth.
  tensor::pair squares[2][4][4] = {};
  pack<T, side> values[2] = {};
  float sums[2][4] = {};

  GPUARRAY_DEVICE static int group() { return static_cast<int>(threadIdx.x) % warp_size / 4; }
  GPUARRAY_DEVICE static int member() { return static_cast<int>(threadIdx.x) % 4; }
  GPUARRAY_DEVICE static int spread(int word) {
    return group() / 2 * side + word * line_spacing + group() % 2;
  }

  [[nodiscard]] GPUARRAY_DEVICE weight_place first_line() const {
    const int along = member() * side;
    return {is_along_depth ? along : spread(0), is_along_depth ? spread(0) : along};
  }

  GPUARRAY_DEVICE void hold(int line, pack<Weight, side> loaded) {
    for_each_of<sizeof(Weight) * 2>(
        [&](int k) { squares[line / 4][line % 4][k] = loaded.words[k]; });
  }

  GPUARRAY_DEVICE static void widen(tensor::pair (&line)[4]) {
    const pack<Weight, side> narrow{{line[0], line[1]}};
    for_each_of<4>([&](int k) {
      line[k] = tensor::pair_of<T>(convert<float>(narrow.get(2 * k)),
                                   convert<float>(narrow.get(2 * k + 1)));
    });
  }

  GPUARRAY_DEVICE void arrange() {
    if constexpr (sizeof(Weight) == 1) {
      for_each_of<side>([&](int line) { widen(squares[line / 4][line % 4]); });
    }
    if (is_along_depth) return;
    tensor::pair turned[32];
    for_each_of<32>(
        [&](int k) { turned[k] = tensor::transposed(squares[k / 16][k % 4][k / 4 % 4]); });
    for_each_of<32>([&](int k) { squares[k / 16][k / 4 % 4][k % 4] = turned[k]; });
  }

  GPUARRAY_DEVICE void load(const row_window<T>& rows) {
    for_each_of<2>([&](int half) {
      values[half] = rows.template load<side>(group(), half * 32 + member() * side);
    });
  }

  GPUARRAY_DEVICE void multiply(int /*rows*/) {
    for_each_of<8>([&](int k) {
      const auto& of_half = squares[k / 4];
      const int col = k % 2 * 2;
      const int depth = k / 2 % 2 * 2;
      const tensor::pair weights[] = {of_half[col][depth], of_half[col + 1][depth],
                                      of_half[col][depth + 1], of_half[col + 1][depth + 1]};
      tensor::add_product<T>(sums[k % 2], weights, values[k / 4].words[depth],
                             values[k / 4].words[depth + 1]);
    });
  }

  template <class Put>
  GPUARRAY_DEVICE void drain(int rows, const Put& put) {
    for_each_of<8>([&](int k) {
      const int row = 2 * member() + k % 2;
      if (row < rows) put(row, spread(k / 2), sums[k / 4][k % 4]);
      sums[k / 4][k % 4] = 0;
    });
  }
};

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
template <class T, class Weight>
using weight_patch =
    std::conditional_t<sizeof(T) == 2, tensor_patch<T, Weight>, plain_patch<T, Weight>>;
#else
template <class T, class Weight>
using weight_patch = plain_patch<T, Weight>;
#endif

}  // namespace GPUARRAY_NAMESPACE::detail::backend
