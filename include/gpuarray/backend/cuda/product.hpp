#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/geometry.hpp>
#include <gpuarray/backend/cuda/kernels/product.hpp>
#include <gpuarray/backend/cuda/launch.hpp>
#include <gpuarray/plan/product_plan.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// Teams just large enough to fill the GPU, laid out so that neighbouring threads read neighbours.
inline team_layout choose_dot_teams(const product_plan& plan) {
  const bool along_depth = plan.cols() > 1 ? plan.b_step == 1 : plan.a_step == 1;
  std::int64_t wanted = ceil_div(tuning::dot_grid_threads, plan.loops.size());
  if (along_depth && wanted < warp_size) wanted = warp_size;
  const int size_shift = shift_to_cover(ceil_div(plan.depth, tuning::dot_steps),
                                        min_of<std::int64_t>(wanted, tuning::dot_threads));
  const bool interleaves = !along_depth && size_shift > 0;
  return {size_shift, interleaves ? shift_to_cover(tuning::dot_threads) - size_shift : 0};
}

inline bool fills_tiles(const product_plan& plan) {
  constexpr int least_side = tuning::tile_side / 4;
  return plan.rows() >= least_side && plan.cols() >= least_side &&
         plan.loops.size() >= tuning::dot_grid_threads;
}

inline tile_grid describe_tiles(const product_plan& plan) {
  tile_grid grid{};
  grid.rows = static_cast<int>(plan.rows());
  grid.cols = static_cast<int>(plan.cols());
  grid.across = make_divider(ceil_div(grid.cols, tuning::tile_side));
  grid.down = make_divider(ceil_div(grid.rows, tuning::tile_side));
  copy_strides(grid.row_strides, plan.loops, product_plan::row_axis);
  copy_strides(grid.col_strides, plan.loops, product_plan::col_axis);
  fill_indexer(grid.matrices, plan.loops, make_packing(plan.batch(), 1), product_plan::batch_axis);
  return grid;
}

template <class T, class Output>
product_operands<T, Output> operands_of(const product_plan& plan) {
  return {plan.matrix<Output>(product_plan::c, 0),
          plan.matrix<T>(product_plan::a, 0),
          plan.matrix<T>(product_plan::b, 0),
          plan.matrix<Output>(product_plan::addend, 0),
          plan.depth,
          plan.a_step,
          plan.b_step};
}

template <class T, class Output>
void list_addresses(const queue& on, const product_plan& plan, const void** lists,
                    std::int64_t spacing) {
  const auto operands = operands_of<T, Output>(plan);
  product_indexer matrices{};
  fill_indexer(matrices, plan.loops, make_packing(plan.batch(), 1), product_plan::batch_axis);
  const void* arguments[] = {&operands, &matrices, static_cast<const void*>(&lists), &spacing};
  const auto blocks = static_cast<unsigned>(ceil_div(matrices.packs, tuning::dot_threads));
  launch_erased(on, GPUARRAY_KERNEL(addresses_kernel, T, Output), blocks, tuning::dot_threads,
                arguments, false);
}

/// Runs a plan of fewer than 2^31 results without cuBLAS.
template <class T, class Output, class Finish>
void run_product(const queue& on, const product_plan& plan, const Finish& finish) {
  const auto operands = operands_of<T, Output>(plan);
  if constexpr (!is_inexact<T>) {
    if (plan.sums == nullptr && fills_tiles(plan)) {
      const tile_grid grid = describe_tiles(plan);
      const unsigned blocks = grid.across.divisor * grid.down.divisor * grid.matrices.packs;
      return launch(on, GPUARRAY_KERNEL(tile_kernel, T, Output, Finish), blocks, tile_threads,
                    operands, grid, finish);
    }
  }
  product_indexer outputs{};
  fill_indexer(outputs, plan.loops, make_packing(plan.cols(), 1));
  const team_layout teams = choose_dot_teams(plan);
  const auto blocks = ceil_div(outputs.packs, tuning::dot_threads >> teams.size_shift);
  launch(on, GPUARRAY_KERNEL(dot_kernel, T, Output, Finish), static_cast<unsigned>(blocks),
         tuning::dot_threads, operands, outputs, teams,
         static_cast<const product_sum_t<T>*>(plan.sums), finish);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
