#pragma once

#include <cstdint>

#include <gpuarray/support/config.hpp>

// The constants of the CPU back end. Times are milliseconds on one core of an AMD EPYC (Zen 3),
// built by GCC 12 with -O3 for SSE2. Constants without any are reasoned, not swept.
namespace GPUARRAY_NAMESPACE::detail::tuning {

/// Several operands' tiles fit the first-level cache, and their buffers a thread's stack. With 512,
/// sum, softmax and nearest_center are no faster.
inline constexpr int cpu_tile_elements = 1024;
/// With 16, 32 and 64, add_transposed takes 46, 65 and 70, and nhwc_to_nchw 16, 48 and 28.
inline constexpr int cpu_transposed_tile_cols = 16;
/// From here on, a row of a slice is worth a tile of its own.
inline constexpr int cpu_own_tile_cols = 128;
/// Below this, waking threads costs about as much as the work.
inline constexpr int cpu_parallel_elements = 1 << 15;

/// A formula with more inputs runs as a program, which reads a few at a time.
inline constexpr int cpu_let_inputs = 32;

/// Elements that advance together: four vectors of `float`, which hide the latency of an addition.
inline constexpr int cpu_lanes = 16;
/// Elements whose places a fetch works out at a time. It divides a tile.
inline constexpr int cpu_fetch_run = 64;
/// A fetch lists the places of a row's columns if a tile has so many rows, of at least this length.
inline constexpr int cpu_fewest_listed_rows = 6;
inline constexpr int cpu_shortest_listed_row = 3;
/// Elements whose square roots are taken at a time.
inline constexpr int cpu_root_run = 128;
/// Shorter rows are reduced side by side. On 2^22 floats in rows of 32 that would take sum from 1.5
/// to 4.7, and argmax from 14 to 5.8.
inline constexpr int cpu_short_row = 32;
/// A tile with shorter rows is copied column by column.
inline constexpr int cpu_short_copy = 8;
/// The most values that a lane adds one after another before they join its total.
inline constexpr int cpu_reduce_run = 256;

/// The quantiles of a shorter line come from a sort.
inline constexpr int cpu_rank_least_length = 64;

/// Multiply-adds up to which a product is not worth a call to CBLAS, or packing.
inline constexpr std::int64_t cpu_own_matrix_work = 128;
/// From here on a product or a solver outlasts the spinning of OpenMP's idle threads, a few
/// milliseconds.
inline constexpr std::int64_t cpu_blas_threads_work = 1 << 29;
/// A block of a product fits the second-level cache, and a patch of it eight vector registers.
inline constexpr int cpu_block_rows = 128;
inline constexpr int cpu_block_cols = 128;
inline constexpr int cpu_block_depth = 256;
inline constexpr int cpu_register_rows = 4;
inline constexpr int cpu_register_cols = 8;
/// Not tuned: inner products that are this long, and this few, run as a reduction.
inline constexpr std::int64_t cpu_long_depth = 1 << 16;
inline constexpr std::int64_t cpu_few_results = 16;

/// Not tuned: the most bins that a thread keeps for itself, outside the limit on memory.
inline constexpr std::int64_t cpu_private_bins = 1 << 20;

/// A recurrence across contiguous lines leaves this many bands of them for threads to share.
inline constexpr int cpu_recurrence_bands = 16;

/// A convolution adds a group of taps in each pass over a strip, which fits the first-level cache.
inline constexpr int cpu_convolution_group = 8;
inline constexpr int cpu_convolution_strip_bytes = 4096;
inline constexpr int cpu_convolution_taps = 256;

}  // namespace GPUARRAY_NAMESPACE::detail::tuning
