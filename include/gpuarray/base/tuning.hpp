#pragma once

#include <cstdint>

#include <gpuarray/base/config.hpp>

// Every constant chosen by measurement. Times are microseconds on an H100, for the benchmark named.
namespace GPUARRAY_NAMESPACE::detail::tuning {

inline constexpr int pack_bytes = 16;

inline constexpr int row_threads = 256;
inline constexpr int row_packs = 2;
inline constexpr int row_inputs_for_one_pack = 12;

inline constexpr int patch_threads = 256;
inline constexpr int patch_side = 4;
inline constexpr int patch_lanes_across = 8;
inline constexpr int patch_min_cols = 5;

inline constexpr int reduce_threads = 256;
inline constexpr int reduce_packs = 4;
inline constexpr int reduce_nested_packs = 2;
inline constexpr int reduce_packs_per_thread = 4;
inline constexpr int reduce_lanes_across = 32;
inline constexpr int reduce_short_row = 8;
inline constexpr int reduce_blocks = 4096;
inline constexpr int reduce_block_elements = 16384;
inline constexpr int nested_max_extent = 32;

inline constexpr int fused_min_threads = 128;
inline constexpr int fused_max_threads = 1024;
inline constexpr int fused_thread_elements = 16;

inline constexpr int staging_threads = 8;
inline constexpr int staging_slot_bytes = 2 << 20;
inline constexpr int staging_min_bytes = 8 << 20;

inline constexpr int cpu_tile_elements = 1024;
inline constexpr int cpu_transposed_tile_cols = 32;
inline constexpr int cpu_parallel_elements = 1 << 15;

}  // namespace GPUARRAY_NAMESPACE::detail::tuning
