#pragma once

#include <cstddef>
#include <cstdint>

#include <gpuarray/backend/cuda/kernels/cluster.hpp>
#include <gpuarray/backend/cuda/kernels/fused_rows.hpp>
#include <gpuarray/backend/cuda/kernels/shared_copy.hpp>
#include <gpuarray/backend/cuda/kernels/weight_patch.hpp>
#include <gpuarray/backend/cuda/product_tuning.hpp>

// A product of few rows. A cluster takes a *tile* of neighbouring columns, and each of its blocks a
// *share* of the depth. At each step a warp loads a *patch* of weights, and multiplies every row
// by it.
namespace GPUARRAY_NAMESPACE::detail::backend {

struct few_rows_grid {
  int rows;
  int cols;
  int depth;
  int across_shift = 0;  // of a patch, which is as wide as a tile
  int tiles = 0;
  int shares = 0;  // if there are several, each tile has a cluster of its own
  int steps = 0;   // in each share
  // Places in shared memory, in bytes.
  int rows_at = 0;
  int sums_at = 0;
};

template <class Weight>
struct weight_matrix {
  const Weight* first;
  std::int64_t leading;
  bool is_along_depth;
  bool is_settled;  ///< no kernel that may still be running writes it
};

struct result_operand {
  char* data;
  std::int64_t row_bytes;
  std::int64_t col_bytes;

  template <class T>
  [[nodiscard]] GPUARRAY_DEVICE T& at(int row, int col) const {
    return *reinterpret_cast<T*>(data + row * row_bytes + col * col_bytes);
  }
};

template <class T, class Weight, class Around>
struct few_rows_arguments {
  few_rows_grid grid;
  weight_matrix<Weight> weights;
  compute_t<T> scale;
  Around around;
  result_operand operands[1 + Around::inputs::size];  // the output first
};

// A source of rows has `find`, which says where they are. It calls `wait()` before it reads memory.

template <class T>
struct stored_rows {
  static constexpr bool are_computed = false;

  const T* first;
  std::int64_t stride;

  template <class Wait>
  [[nodiscard]] GPUARRAY_DEVICE row_window<T> find(const few_rows_grid& grid, T* /*shared*/,
                                                   const Wait& wait) const {
    wait();
    return {first, stride, grid.rows, grid.depth};
  }
};

/// Rows with reductions along them, such as a norm's. Each block computes them into shared memory.
/// Their code runs once, at the speed at which it is fetched, so it takes only wide packs.
template <class T, class Let>
struct computed_rows {
  static constexpr bool are_computed = true;

  fused_rows_arguments<operand_count<Let, T>> arguments;
  Let formula;

  template <class Wait>
  [[nodiscard]] GPUARRAY_DEVICE row_window<T> find(const few_rows_grid& grid, T* shared,
                                                   const Wait& wait) const {
    // A gain is read late, and has most likely left the cache.
    const int col = static_cast<int>(threadIdx.x) * warp_size;
    make_each<typename Let::inputs>([&](auto type, int number) {
      if (col >= grid.depth) return 0;
      prefetch(arguments.operands[1 + number].template address<typename decltype(type)::type>(
          col * arguments.col_strides[1 + number]));
      return 0;
    });
    const operand_access output = operand_access::wide(reinterpret_cast<char*>(shared));
    int turn = 0;
#pragma unroll 1
    do {
      row_runner<true, Let, T> runner(arguments, formula, &output, turn);
      if (turn == 0) wait();
      runner.run();
      __syncthreads();
    } while (++turn * (blockDim.x >> arguments.teams.size_shift) < grid.rows);
    return {shared, grid.depth, grid.rows, grid.depth};
  }
};

template <class T, class Weight, class Output, class Around>
class few_rows_multiplier {
  using real = compute_t<T>;
  using patch = weight_patch<T, Weight>;
  static constexpr int side = patch::side;

 public:
  GPUARRAY_DEVICE few_rows_multiplier(const few_rows_arguments<T, Weight, Around>& arguments,
                                      char* shared)
      : arguments_(arguments),
        grid_(arguments.grid),
        shared_(shared),
        share_(static_cast<int>(blockIdx.x) % grid_.shares),
        tile_(static_cast<int>(blockIdx.x) / grid_.shares),
        patch_{arguments.weights.is_along_depth, grid_.across_shift} {}

  template <class Rows>
  GPUARRAY_DEVICE void run(const Rows& source) {
    let_next_kernel_start();
    if (grid_.shares > 1) mailbox().open(grid_.shares * results() * int{sizeof(real)});
    const int step_depth = (static_cast<int>(blockDim.x) >> grid_.across_shift) * side;
    const int first_depth = share_ * grid_.steps * step_depth +
                            (thread() / warp_size * warp_size >> grid_.across_shift) * side;
    bool is_held = arguments_.weights.is_settled;
    if (is_held) {
      load_patch(first_depth);
    } else {
      for_each_line(first_depth, [](int /*line*/, const Weight* at) { prefetch(at); });
    }
    const row_window<T> rows = source.find(grid_, in_shared<T>(grid_.rows_at), [&] {
      if (is_held) patch_.arrange();
      wait_for_previous_kernel();
    });

    while (true) {
      decltype(load_inputs()) inputs{};
#pragma unroll 1
      for (int step = 0, depth = first_depth; step < grid_.steps; ++step, depth += step_depth) {
        patch_.load({rows.first + depth, rows.stride, rows.count, rows.depth - depth});
        if (step == 0) inputs = load_inputs();
        if (!is_held) {
          load_patch(depth);
          patch_.arrange();
        }
        is_held = false;
        patch_.multiply(rows.count);
      }
      finish(inputs);
      tile_ += static_cast<int>(gridDim.x);
      if (tile_ >= grid_.tiles) return;
      __syncthreads();
    }
  }

 private:
  template <class Element>
  [[nodiscard]] GPUARRAY_DEVICE Element* in_shared(int bytes) const {
    return reinterpret_cast<Element*>(shared_ + bytes);
  }
  [[nodiscard]] GPUARRAY_DEVICE cluster_mailbox& mailbox() const {
    return *in_shared<cluster_mailbox>(grid_.sums_at - int{sizeof(cluster_mailbox)});
  }

  [[nodiscard]] GPUARRAY_DEVICE static int thread() { return static_cast<int>(threadIdx.x); }
  [[nodiscard]] GPUARRAY_DEVICE int tile_cols() const { return side << grid_.across_shift; }
  [[nodiscard]] GPUARRAY_DEVICE int results() const { return grid_.rows * tile_cols(); }

  // The result that this thread finishes.
  [[nodiscard]] GPUARRAY_DEVICE int result_row() const {
    return (thread() >> grid_.across_shift) / side;
  }
  [[nodiscard]] GPUARRAY_DEVICE int result_col() const {
    return tile_ * tile_cols() + (thread() & (tile_cols() - 1));
  }
  [[nodiscard]] GPUARRAY_DEVICE bool has_result() const {
    return share_ == 0 && thread() < results() && result_col() < grid_.cols;
  }

  /// Calls `use(line, address)` for each of this thread's lines that exists.
  template <class Use>
  GPUARRAY_DEVICE void for_each_line(int warp_depth, const Use& use) const {
    const weight_matrix<Weight>& weights = arguments_.weights;
    const int col = tile_ * tile_cols() + patch_.first_line().col;
    const int depth = warp_depth + patch_.first_line().depth;
    const std::int64_t depth_stride = weights.is_along_depth ? 1 : weights.leading;
    for_each_of<side / patch::square_lines>([&](int square) {
      const int cols_left = depth + 32 * square < grid_.depth ? grid_.cols - col : 0;
      const Weight* at = weights.first + col * (weights.is_along_depth ? weights.leading : 1) +
                         (depth + 32 * square) * depth_stride;
      for_each_of<patch::square_lines>([&](int line) {
        if (line * patch::line_spacing < cols_left) use(square * patch::square_lines + line, at);
        at = settled(at + patch::line_spacing * weights.leading);
      });
    });
  }

  GPUARRAY_DEVICE void load_patch(int warp_depth) {
    pack<Weight, side> lines[side] = {};
    for_each_line(warp_depth, [&](int line, const Weight* at) {
      lines[line] = *reinterpret_cast<const pack<Weight, side>*>(at);
    });
    for_each_of<side>([&](int line) { patch_.hold(line, lines[line]); });
  }

  GPUARRAY_DEVICE auto load_inputs() const {
    return make_each<typename Around::inputs>([&](auto type, int number) {
      using input = typename decltype(type)::type;
      unpacked<input, 1> loaded{};
      if (has_result()) {
        loaded.values[0] =
            arguments_.operands[1 + number].template at<input>(result_row(), result_col());
      }
      return loaded;
    });
  }

  /// This thread's result, over `count` lists of them.
  [[nodiscard]] GPUARRAY_DEVICE real gather(const real* lists, int count) const {
    static_assert(tuning::few_rows_warps <= most_cluster_blocks);
    real parts[most_cluster_blocks];
    for_each_of<most_cluster_blocks>(
        [&](int k) { parts[k] = k < count ? lists[k * results() + thread()] : 0; });
    real sum = 0;
    for (const real part : parts) sum += part;
    return sum;
  }

  template <class Inputs>
  GPUARRAY_DEVICE void finish(const Inputs& inputs) {
    // A list of the tile's results for each warp, and then one for each share.
    real* const of_warps = in_shared<real>(grid_.sums_at);
    const int warps = static_cast<int>(blockDim.x) / warp_size;
    patch_.drain(grid_.rows, [&](int row, int col, real sum) {
      of_warps[thread() / warp_size * results() + row * tile_cols() + col] = sum;
    });
    __syncthreads();
    if (thread() >= results()) return;
    real sum = gather(of_warps, warps);
    if (grid_.shares > 1) {
      real* const of_shares = of_warps + warps * results();
      mailbox().send(of_shares + (share_ * results() + thread()), sum);
      if (share_ > 0) return;
      mailbox().receive();
      sum = gather(of_shares, grid_.shares);
    }
    if (!has_result()) return;
    const tuple<Output> result =
        evaluate(arguments_.around.with(sum * arguments_.scale), inputs, 0);
    arguments_.operands[0].template at<Output>(result_row(), result_col()) = detail::get<0>(result);
  }

  const few_rows_arguments<T, Weight, Around>& arguments_;
  const few_rows_grid& grid_;
  char* shared_;
  int share_;
  int tile_;
  patch patch_;
};

/// The largest blocks that should fit a multiprocessor. A third lets the next launch start early.
template <class T, class Rows>
inline constexpr int few_rows_blocks = sizeof(T) == 2 && !Rows::are_computed ? 3 : 2;

template <class T, class Weight, class Output, class Rows, class Around>
__global__ void __launch_bounds__(tuning::few_rows_warps* warp_size, (few_rows_blocks<T, Rows>))
    few_rows_kernel(GPUARRAY_GRID_CONSTANT few_rows_arguments<T, Weight, Around> arguments,
                    GPUARRAY_GRID_CONSTANT Rows rows) {
  extern __shared__ __align__(16) char few_rows_memory[];
  few_rows_multiplier<T, Weight, Output, Around>(arguments, few_rows_memory).run(rows);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
