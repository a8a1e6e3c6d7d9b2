#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/kernels/attention_rows.hpp>
#include <gpuarray/backend/cuda/kernels/shared_copy.hpp>
#include <gpuarray/backend/cuda/kernels/tensor_cores.hpp>

// Attention on tensor cores. A warp keeps 16 queries and their results in registers, while tiles of
// keys and values pass through shared memory. A thread has parts of two rows, eight apart.
namespace GPUARRAY_NAMESPACE::detail::backend {

inline constexpr int attention_tile_threads = tuning::attention_tile_warps * warp_size;
inline constexpr int attention_tile_queries = tuning::attention_tile_warps * 16;

/// `Size` is a power of two that reaches the size of a head. Zeros make up the difference.
template <class T, int Size>
class tiles_attender {
  static constexpr int tile_keys = tuning::attention_tile_elements / Size;
  /// The spare pack puts the rows of a square in different banks.
  static constexpr int row_bytes = (Size + head_pack) * sizeof(T);
  static constexpr int tile_bytes = tile_keys * row_bytes;

 public:
  static constexpr int shared_bytes = 4 * tile_bytes;

  /// The last queries see the most keys, so their blocks start first.
  GPUARRAY_DEVICE tiles_attender(const attention_problem<T>& problem, unsigned shared)
      : problem_(problem), shared_(shared) {
    const int all_heads = problem.batches * problem.heads();
    const int later = static_cast<int>(blockIdx.x) / all_heads;
    const int head = static_cast<int>(blockIdx.x) % all_heads;
    batch_ = head / problem.heads();
    head_ = head % problem.heads();
    block_row_ = ((problem.queries - 1) / attention_tile_queries - later) * attention_tile_queries;
    keys_ = problem.k(batch_, head_ / problem.group, 0);
    values_ = problem.v(batch_, head_ / problem.group, 0);
  }

  GPUARRAY_DEVICE void run() {
    length_ = problem_.length(batch_);
    const int block_end = seen_by(block_row_ + attention_tile_queries - 1);
    const int warp_end = warp_row() < problem_.queries ? seen_by(warp_row() + 15) : 0;
    start_copies(0, 0, block_end);
    load_queries();
    unsigned stage = 0;
#pragma unroll 1
    for (int first = 0; first < block_end; first += tile_keys, stage ^= 2 * tile_bytes) {
      wait_for_shared_copies();
      start_copies(stage ^ 2 * tile_bytes, first + tile_keys, block_end);
      if (first < warp_end) take_tile(shared_ + stage, first);
    }
    deliver();
  }

 private:
  using tile_scores = float[tile_keys / 8][4];

  GPUARRAY_DEVICE static int lane() { return static_cast<int>(threadIdx.x) % warp_size; }
  [[nodiscard]] GPUARRAY_DEVICE int warp_row() const {
    return block_row_ + static_cast<int>(threadIdx.x) / warp_size * 16;
  }
  [[nodiscard]] GPUARRAY_DEVICE int own_row(int half) const {
    return warp_row() + lane() / 4 + 8 * half;
  }
  GPUARRAY_DEVICE static int own_column(int square) { return 8 * square + lane() % 4 * 2; }
  [[nodiscard]] GPUARRAY_DEVICE int seen_by(int row) const {
    return problem_.seen(length_, built_in::min(row, problem_.queries - 1));
  }

  GPUARRAY_DEVICE void start_copies(unsigned stage, int first, int end) const {
    constexpr int across = Size / head_pack;
    constexpr int down = attention_tile_threads / across;
    if (first >= end) return;
    const int column = static_cast<int>(threadIdx.x) % across * head_pack;
    for_each_of<tile_keys / down>([&](int round) {
      const int row = round * down + static_cast<int>(threadIdx.x) / across;
      const bool exists = first + row < end && column < problem_.size;
      const unsigned to = shared_ + stage + row * row_bytes + column * unsigned{sizeof(T)};
      const auto from = [&](const T* head, std::int64_t step) {
        return exists ? head + ((first + row) * step + column) : head;
      };
      tensor::start_copy(to, from(keys_, problem_.k.row_step), exists);
      tensor::start_copy(to + tile_bytes, from(values_, problem_.v.row_step), exists);
    });
  }

  GPUARRAY_DEVICE void load_queries() {
    for_each_of<2>([&](int half) {
      const T* const row =
          problem_.q(batch_, head_, built_in::min(own_row(half), problem_.queries - 1));
      for_each_of<Size / 8>([&](int square) {
        const int column = own_column(square);
        queries_[square / 2][square % 2 * 2 + half] =
            column < problem_.size ? *reinterpret_cast<const tensor::pair*>(row + column) : 0;
      });
    });
  }

  GPUARRAY_DEVICE void take_tile(unsigned tile, int first) {
    tile_scores scores = {};
    const unsigned keys = tile + lane() % 8 * row_bytes + lane() / 8 * 16;
    for_each_of<Size / 32>([&](int part) {
      for_each_of<tile_keys / 8>([&](int square) {
        tensor::pair loaded[4];
        tensor::load_squares<false>(loaded, keys + square * 8 * row_bytes + part * 64);
        tensor::add_product<T>(scores[square], queries_[2 * part], loaded[0], loaded[1]);
        tensor::add_product<T>(scores[square], queries_[2 * part + 1], loaded[2], loaded[3]);
      });
    });
    const float scale = problem_.scale * static_cast<float>(log2_of_e);
    for_each_of<2>([&](int half) {
      for_each_in_row(scores, half, [&](float& score, int /*column*/) { score *= scale; });
    });
    if (first + tile_keys > seen_by(warp_row())) hide_unseen(scores, first);
    for_each_of<2>([&](int half) { turn_to_weights(scores, half); });
    add_values(scores, tile + tile_bytes + lane() % 16 * row_bytes + lane() / 16 * 16);
  }

  /// Calls `act(element, column)` for this thread's part of one of its rows.
  template <int Squares, class Act>
  GPUARRAY_DEVICE static void for_each_in_row(float (&matrix)[Squares][4], int half,
                                              const Act& act) {
    for_each_of<2 * Squares>(
        [&](int j) { act(matrix[j / 2][2 * half + j % 2], own_column(j / 2) + j % 2); });
  }

  GPUARRAY_DEVICE void hide_unseen(tile_scores& scores, int first) const {
    for_each_of<2>([&](int half) {
      const int seen = seen_by(own_row(half)) - first;
      for_each_in_row(scores, half, [&](float& score, int column) {
        if (column >= seen) score = -highest<float>;
      });
    });
  }

  /// Four lanes share a row. They agree on its largest score, and each keeps its own total.
  GPUARRAY_DEVICE void turn_to_weights(tile_scores& scores, int half) {
    float most = most_[half];
    for_each_in_row(scores, half, [&](float score, int /*column*/) { most = fmaxf(most, score); });
    most = fmaxf(most, __shfl_xor_sync(~0U, most, 1));
    most = fmaxf(most, __shfl_xor_sync(~0U, most, 2));
    const float offset = offset_for(most);
    const float factor = power_of_two(most_[half] - offset);
    most_[half] = most;
    totals_[half] *= factor;
    for_each_in_row(sums_, half, [&](float& sum, int /*column*/) { sum *= factor; });
    for_each_in_row(scores, half, [&](float& score, int /*column*/) {
      score = power_of_two(score - offset);
      totals_[half] += score;
    });
  }

  GPUARRAY_DEVICE void add_values(const tile_scores& weights, unsigned values) {
    for_each_of<tile_keys / 16>([&](int part) {
      tensor::pair rounded[4];
      for_each_of<4>([&](int j) {
        const float(&square)[4] = weights[2 * part + j / 2];
        const int first = j % 2 * 2;
        rounded[j] = tensor::pair_of<T>(square[first], square[first + 1]);
      });
      for_each_of<Size / 16>([&](int columns) {
        tensor::pair loaded[4];
        tensor::load_squares<true>(loaded, values + part * 16 * row_bytes + columns * 32);
        tensor::add_product<T>(sums_[2 * columns], rounded, loaded[0], loaded[1]);
        tensor::add_product<T>(sums_[2 * columns + 1], rounded, loaded[2], loaded[3]);
      });
    });
  }

  GPUARRAY_DEVICE void deliver() const {
    for_each_of<2>([&](int half) {
      float total = totals_[half];
      total += __shfl_xor_sync(~0U, total, 1);
      total += __shfl_xor_sync(~0U, total, 2);
      if (own_row(half) >= problem_.queries) return;
      const float inverse = 1 / total;
      const auto mean = [&](float sum) { return total == 0 ? 0 : sum * inverse; };
      T* const row = problem_.result(batch_, head_, own_row(half));
      for_each_of<Size / 8>([&](int square) {
        if (own_column(square) >= problem_.size) return;
        *reinterpret_cast<tensor::pair*>(row + own_column(square)) =
            tensor::pair_of<T>(mean(sums_[square][2 * half]), mean(sums_[square][2 * half + 1]));
      });
    });
  }

  const attention_problem<T>& problem_;
  unsigned shared_;
  int batch_;
  int head_;
  int block_row_;
  int length_ = 0;
  const T* keys_;
  const T* values_;
  tensor::pair queries_[Size / 16][4] = {};
  float sums_[Size / 8][4] = {};
  float most_[2] = {-highest<float>, -highest<float>};
  float totals_[2] = {};
};

/// It is empty before compute capability 8.0.
template <class T, int Size>
__global__ void __launch_bounds__(attention_tile_threads, Size <= 64 ? 2 : 1)
    attention_tiles_kernel([[maybe_unused]] GPUARRAY_GRID_CONSTANT attention_problem<T> problem) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
  extern __shared__ uint4 attention_tiles[];
  tiles_attender<T, Size> attender(
      problem, static_cast<unsigned>(__cvta_generic_to_shared(attention_tiles)));
  wait_for_previous_kernel();
  attender.run();
#endif
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
