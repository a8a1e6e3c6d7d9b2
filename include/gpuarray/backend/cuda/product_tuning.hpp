#pragma once

#include <cstdint>

#include <gpuarray/support/config.hpp>

// The constants of products. Work counts multiply-adds. Pairs of times are microseconds for our own
// kernel and for cuBLASLt, on `float` in a graph on an H200. Outside a graph, a call to cuBLASLt
// also costs the host two to four times as much as a launch of ours.
namespace GPUARRAY_NAMESPACE::detail::tuning {

/// 64 cubed: 2.3 and 3.1. 96 cubed: 4.0 and 5.5. 128 cubed: 8.3 and 4.3.
inline constexpr std::int64_t own_product_work = 3 << 19;
/// What a result costs beside its sum. (1024, 2) by (2, 1024): 13.3 and 3.5.
inline constexpr std::int64_t own_result_work = 8;
/// One block takes each sum. Two vectors of 16384: 7.0 and 10.7. Of 65536: 24.9 and 3.6.
inline constexpr std::int64_t own_product_depth = 16384;
/// For batches of any length. 70000 of 4 cubed: 15 and 102. 8 cubed: 82 and 136. 12: 221 and 175.
inline constexpr std::int64_t own_matrix_work = 512;

// Not tuned: which products run as reductions, whose blocks share the depth and load whole packs.
/// The least work that pays for up to three launches, and the least depth that fills a warp's
/// packs.
inline constexpr std::int64_t long_product_work = 1 << 22;
inline constexpr std::int64_t long_product_depth = 256;
/// The most results in one matrix, for types that cuBLAS has, and for the others.
inline constexpr std::int64_t few_results_for_blas = 16;
inline constexpr std::int64_t few_results = 256;

// Not tuned: when a batch with several axes goes to cuBLAS as lists of addresses.
/// Writing the lists is a launch too, so they save nothing over two calls.
inline constexpr std::int64_t listed_least_calls = 3;
/// A call with more work takes some 40 microseconds even on tensor cores, and hides its launch.
inline constexpr std::int64_t listed_most_work = std::int64_t{1} << 34;

// Not tuned: the least product whose result is worth padding and copying.
inline constexpr std::int64_t padded_result_depth = 256;
inline constexpr std::int64_t padded_result_work = 1 << 28;

// The shapes of our own kernels are reasoned; no alternative was timed.
inline constexpr int dot_threads = 256;
inline constexpr int dot_grid_threads = 1 << 16;
inline constexpr int dot_steps = 4;

inline constexpr int tile_side = 64;
inline constexpr int tile_depth = 16;
inline constexpr int tile_thread_side = 4;

// Products of few rows, timed in a graph on an H200.
/// Without tensor cores: eight `bfloat16` rows by (768, 3072) take 7.1 against cuBLASLt's 4.3, and
/// one `float` row by 16384 square 272 against 250.
inline constexpr int few_plain_rows = 4;
inline constexpr int few_plain_bytes = 32 << 20;
/// The most warps in a block, and those that fit a multiprocessor for certain.
inline constexpr int few_rows_warps = 8;
inline constexpr int few_rows_resident_warps = 16;
/// Where each warp has one step, blocks of this size share the depth. gpt2_token takes 282 to 285
/// with 3 to 6, 290 with 8, and 348 with 2.
inline constexpr int few_rows_least_warps = 4;
/// Not tuned. With fewer warps and more steps, a reduction or cuBLAS fills the GPU better.
inline constexpr int few_rows_idle_warps = 512;
inline constexpr int few_rows_idle_steps = 8;

/// What NVIDIA recommends for Hopper and later. A call allocates only what its algorithm needs.
inline constexpr std::int64_t blas_workspace_bytes = 32 << 20;

/// From here on a 16-bit product with an epilogue prefers tiles of 256 x 128. On an H200 that takes
/// dense_bf16_bias_relu, at 57 waves, from 1.08 of the bare product to 1.00. No other size was
/// timed.
inline constexpr float blas_many_waves = 16;

}  // namespace GPUARRAY_NAMESPACE::detail::tuning
