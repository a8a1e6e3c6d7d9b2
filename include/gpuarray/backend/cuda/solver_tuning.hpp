#pragma once

#include <cstdint>

#include <gpuarray/support/config.hpp>

// The constants of the solvers. Times are microseconds on an H200; constants without any are
// reasoned, not swept.
namespace GPUARRAY_NAMESPACE::detail::tuning {

/// Teams of up to a warp share a block of the first size. A larger team is a block.
inline constexpr int small_matrix_threads = 128;
inline constexpr int small_matrix_least_threads = 4;
inline constexpr int small_matrix_most_threads = 512;
/// A team grows until all teams fill the GPU, and shared memory leaves room for enough warps. With
/// four times the threads, solve_stack_64 takes 474 against 194.
inline constexpr int small_matrix_enough_threads = 1 << 17;
inline constexpr int small_matrix_thread_bytes = 300;
inline constexpr int small_matrix_least_thread_cells = 8;
/// At sides of 48 and 64, eigh takes 471 and 773, and cuSOLVER 548 and 673.
inline constexpr std::int64_t jacobi_most_eigh_side = 48;

/// Batched routines give a matrix about one block, so they need more matrices the larger those are.
inline constexpr std::int64_t batched_most_side = 512;
inline constexpr std::int64_t batched_side_for_each_matrix = 32;
/// Up to here even one matrix is faster as a batch. From 96 on, the two take the same time.
inline constexpr std::int64_t lone_batch_eigh_side = 64;
/// One batched call stays within a grid's second axis, and bounds the workspace.
inline constexpr std::int64_t batched_most_matrices = 32768;
inline constexpr std::int64_t batched_most_elements = 1 << 26;

/// The SVD by polar decomposition may shift singular values by this many epsilons.
inline constexpr double polar_most_shift = 16;
/// `float`s are decomposed in `double` on a device where that costs at most so many times as much.
inline constexpr int polar_most_double_cost = 4;

}  // namespace GPUARRAY_NAMESPACE::detail::tuning
