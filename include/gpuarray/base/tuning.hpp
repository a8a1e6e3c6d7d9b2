#pragma once

#include <cstdint>

#include <gpuarray/base/config.hpp>

// Every constant chosen by measurement. Times are microseconds on an H100, for the benchmark named.
namespace GPUARRAY_NAMESPACE::detail::tuning {

/// The widest load that a thread can issue.
inline constexpr int pack_bytes = 16;

/// 128 threads measure the same. With one pack normalize_u8 has too few bytes in flight: 475
/// against 458. Beyond twelve inputs one pack already has enough, and two would cost registers.
inline constexpr int row_threads = 256;
inline constexpr int row_packs = 2;
inline constexpr int row_inputs_for_one_pack = 12;
/// Packs cut from rows this short are part padding. Running them down the columns instead takes a
/// softmax over axis 0 of ten columns from 1815 to 1650, and costs center_xyz 1%.
inline constexpr int row_short_cols = 32;

/// With 4, 8, 16 and 32 patches across a block, add_transposed takes 1131, 1106, 1083 and 1089, and
/// nhwc_to_nchw 758, 757, 758 and 741.
inline constexpr int patch_threads = 256;
inline constexpr int patch_side = 4;
inline constexpr int patch_lanes_across = 32;
/// Not tuned: a quarter of what a block covers.
inline constexpr int patch_min_plane = 1024;

inline constexpr int reduce_threads = 256;
/// Packs loaded before any is used, and the fewest that earn a team one more thread.
inline constexpr int reduce_packs = 4;
inline constexpr int reduce_packs_per_thread = 8;
/// Packs of outputs side by side in a block: sum_columns takes 349, against 356 with 256.
inline constexpr int reduce_lanes_across = 32;
/// Up to here a thread takes several rows, not part of one: argmax_10 takes 268, against 350.
inline constexpr int reduce_short_row = 12;
/// How many blocks to divide a reduction among. From 1024 to 16384, sum stays within 340 to 343.
inline constexpr int reduce_blocks = 4096;
/// Not tuned: the least work that is given a block of its own, and so a second launch.
inline constexpr int reduce_block_elements = 16384;
/// Not tuned: the longest reduction that a thread runs by itself inside another.
inline constexpr int nested_max_extent = 32;

/// A team holds rows of up to 1024 x 16 elements. Blocks of at least 256 threads measure the same.
inline constexpr int fused_min_threads = 128;
inline constexpr int fused_max_threads = 1024;
inline constexpr int fused_thread_elements = 16;
/// For rows along a slow axis: softmax over axis 0 of 64 rows takes 773, against 2209 unfused.
inline constexpr int fused_max_strided_team = 16;
/// With 4, 8 and 16 elements a thread, softmax over rows of 16 takes 1156, 900 and 954.
inline constexpr int fused_short_row = 16;
inline constexpr int fused_short_row_elements = 8;

inline constexpr int staging_threads = 8;
inline constexpr int staging_slot_bytes = 2 << 20;
inline constexpr int staging_min_bytes = 8 << 20;

}  // namespace GPUARRAY_NAMESPACE::detail::tuning
