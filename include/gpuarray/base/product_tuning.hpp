#pragma once

#include <cstdint>

#include <gpuarray/base/config.hpp>

// The constants of products. Work counts multiply-adds.
namespace GPUARRAY_NAMESPACE::detail::tuning {

inline constexpr std::int64_t own_product_work = 1 << 21;
inline constexpr std::int64_t own_product_depth = 4096;
inline constexpr std::int64_t own_matrix_work = 512;

inline constexpr int dot_threads = 256;
inline constexpr int dot_grid_threads = 1 << 16;
inline constexpr int dot_steps = 4;

inline constexpr int tile_side = 64;
inline constexpr int tile_depth = 16;
inline constexpr int tile_thread_side = 4;

/// What NVIDIA recommends for Hopper and later. A call allocates only what its algorithm needs.
inline constexpr std::int64_t blas_workspace_bytes = 32 << 20;

inline constexpr std::int64_t cpu_own_matrix_work = 128;
inline constexpr int cpu_block_rows = 128;
inline constexpr int cpu_block_cols = 128;
inline constexpr int cpu_block_depth = 256;
inline constexpr int cpu_register_rows = 4;
inline constexpr int cpu_register_cols = 8;

}  // namespace GPUARRAY_NAMESPACE::detail::tuning
