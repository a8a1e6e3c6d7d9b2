#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/each_index.hpp>
#include <gpuarray/backend/cuda/geometry.hpp>
#include <gpuarray/backend/cuda/kernels/convolution.hpp>
#include <gpuarray/backend/workspace.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// One way to lay tiles over a convolution of T, and what it would cost.
template <class T>
class convolution_layout {
  static constexpr int threads = tuning::convolution_threads;
  static constexpr tuning::convolution_work work = convolution_work_of<T>;
  static constexpr int cell_bytes = sizeof(product_sum_t<T>);

 public:
  convolution_layout(const convolution_plan<T>& plan, bool lines_are_columns, int lane_shift) {
    to_.along = lines_are_columns ? plan.rows : plan.cols;
    to_.across = lines_are_columns ? plan.cols : plan.rows;
    to_.lines_are_columns = lines_are_columns;
    to_.lane_shift = lane_shift;
    to_.lines = lines_are_columns ? 1 << lane_shift : threads >> lane_shift;
    to_.span = work.run * (threads / to_.lines);
    tiles_ = ceil_div(to_.across.results, to_.lines) * ceil_div(to_.along.results, to_.span);
    to_.chunk_lines = static_cast<int>(min_of<std::int64_t>(to_.across.taps, threads));
    to_.chunk_taps =
        static_cast<int>(min_of<std::int64_t>(to_.along.taps, std::int64_t{threads} * work.taps));
    while (shared_bytes() > tuning::convolution_shared_bytes || has_too_few_blocks()) halve_chunk();
    to_.load_line_step = lines_are_columns ? min_of(height(), threads) : to_.lines;
    to_.load_place_step = threads / to_.load_line_step;
  }

  /// Roughly, the time of a thread in each tile, added up.
  [[nodiscard]] double cost() const {
    const std::int64_t reads =
        to_.chunk_taps + ceil_div(to_.chunk_taps, work.taps) * (work.run - 1);
    const std::int64_t chunk = moving_cost(height(), width()) +
                               to_.chunk_lines * (std::int64_t{to_.chunk_taps} * work.run +
                                                  reads * tuning::convolution_move_cost);
    // Results in rows pass through shared memory on their way out.
    const int stores = moving_cost(to_.lines, to_.span) * (to_.lines_are_columns ? 1 : 2);
    const auto chunks = static_cast<double>(chunks_across() * chunks_along());
    return static_cast<double>(tiles_) * (chunks * static_cast<double>(chunk) + stores);
  }

  [[nodiscard]] int shared_bytes() const {
    return cell_bytes * (to_.chunk_lines * weight_pitch() + height() * (width() | 1));
  }

  /// Where tiles are too few to fill the GPU, several blocks share the chunks of each.
  [[nodiscard]] dim3 blocks() const {
    const auto shares = max_of<std::int64_t>(tuning::convolution_wanted_blocks / tiles_, 1);
    const std::int64_t across = min_of(shares, chunks_across());
    return {static_cast<unsigned>(tiles_),
            static_cast<unsigned>(min_of(shares / across, chunks_along())),
            static_cast<unsigned>(across)};
  }

  [[nodiscard]] convolution_tiling tiling() const {
    convolution_tiling whole = to_;
    whole.pitch = width() | 1;
    whole.load_gap = to_.load_place_step * to_.along.signal_stride;
    whole.weight_pitch = make_divider(weight_pitch());
    whole.loaders = make_divider(to_.lines_are_columns ? to_.load_line_step : to_.load_place_step);
    whole.tiles_in_row =
        make_divider(to_.lines_are_columns ? ceil_div(to_.across.results, to_.lines)
                                           : ceil_div(to_.along.results, to_.span));
    return whole;
  }

 private:
  [[nodiscard]] int height() const { return to_.lines + to_.chunk_lines - 1; }
  [[nodiscard]] int width() const { return to_.span + to_.chunk_taps - 1; }
  [[nodiscard]] std::int64_t chunks_across() const {
    return ceil_div(to_.across.taps, to_.chunk_lines);
  }
  [[nodiscard]] std::int64_t chunks_along() const {
    return ceil_div(to_.along.taps, to_.chunk_taps);
  }

  [[nodiscard]] int moving_cost(int lines, int places) const {
    return lines * places / threads * tuning::convolution_move_cost +
           (to_.lines_are_columns ? places : lines) * tuning::convolution_row_cost;
  }

  /// Each line of weights is aligned for wide loads.
  [[nodiscard]] int weight_pitch() const {
    constexpr int in_pack = tuning::pack_bytes / cell_bytes;
    return static_cast<int>(ceil_div(to_.chunk_taps, in_pack)) * in_pack;
  }

  [[nodiscard]] bool has_too_few_blocks() const {
    return to_.chunk_lines * to_.chunk_taps > tuning::convolution_least_chunk &&
           2 * tiles_ <= tuning::convolution_wanted_blocks &&
           tiles_ * chunks_across() * chunks_along() < tuning::convolution_wanted_blocks;
  }

  /// Cuts the side that is the larger beside that of the tile. Taps stay in whole groups.
  void halve_chunk() {
    const int half = (to_.chunk_taps + 1) / 2;
    if ((to_.chunk_lines - 1) * to_.span > (to_.chunk_taps - 1) * to_.lines) {
      to_.chunk_lines = (to_.chunk_lines + 1) / 2;
    } else if (to_.chunk_taps > work.taps) {
      to_.chunk_taps = static_cast<int>(ceil_div(half, work.taps)) * work.taps;
    } else {
      to_.chunk_taps = half;
    }
  }

  convolution_tiling to_{};
  std::int64_t tiles_;
};

template <class T>
convolution_layout<T> cheapest_layout(const convolution_plan<T>& plan) {
  constexpr int widest = shift_to_cover(tuning::convolution_threads);
  convolution_layout<T> best(plan, false, widest);
  if (plan.rows.results * plan.rows.taps == 1) return best;
  double least = best.cost();
  // A warp lies in one row where it can. In several, it would meet conflicts of banks.
  for (int shift = shift_to_cover(plan.cols.results, warp_size); shift <= widest; ++shift) {
    for (const bool lines_are_columns : {true, false}) {
      const convolution_layout<T> other(plan, lines_are_columns, shift);
      if (const double cost = other.cost(); cost < least) {
        best = other;
        least = cost;
      }
    }
  }
  return best;
}

template <class T>
void run_convolution(workspace room, const convolution_plan<T>& plan) {
  const convolution_layout<T> layout = cheapest_layout(plan);
  const dim3 blocks = layout.blocks();
  const auto count = static_cast<int>(blocks.y * blocks.z);
  const std::int64_t size = plan.rows.results * plan.cols.results;
  auto* const shares = count > 1 ? room.take<product_sum_t<T>>(count * size) : nullptr;
  if (room.is_dry_run()) return;
  launch(room.on(), GPUARRAY_KERNEL(convolution_kernel, T), blocks,
         {tuning::convolution_threads, layout.shared_bytes()}, plan, layout.tiling(), shares);
  if (count > 1)
    run_each_index(room.on(), size, sum_of_shares<T>{plan.result, shares, size, count});
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
