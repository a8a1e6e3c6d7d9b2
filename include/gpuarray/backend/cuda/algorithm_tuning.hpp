#pragma once

#include <gpuarray/support/config.hpp>

// The constants of sorts, scans, histograms, sparse products and convolutions on the GPU. Times are
// microseconds on an H200; constants without any are reasoned, not swept.
namespace GPUARRAY_NAMESPACE::detail::tuning {

/// A block sorts whole lines of up to 4608 elements: 45 KB of shared memory for the widest keys.
/// With an odd number of elements each, the threads of a warp start in different banks.
inline constexpr int sort_threads = 512;
inline constexpr int sort_thread_elements = 9;
/// Short lines share smaller blocks, in which fewer warps wait for each other.
inline constexpr int sort_usual_threads = 256;
/// CUB's segmented sort gives a line one block. Lines get the whole GPU in turn instead when they
/// are too few to fill it, and long enough to pay for a round of launches each.
inline constexpr int sort_most_lines_in_turn = 128;
inline constexpr int sort_elements_per_turn = 8192;

/// Searches for a rank. A block's counts and candidates take 44 KB of shared memory.
inline constexpr int rank_threads = 512;
inline constexpr int rank_loads = 8;
inline constexpr int rank_resident_blocks = 3;
inline constexpr int rank_digit_bits = 12;
inline constexpr int rank_shared_bytes = 28 << 10;
/// One block searches up to this many keys, which would not pay for more launches. It takes a
/// longer line if there are enough of them to fill the GPU.
inline constexpr int rank_block_keys = 1 << 15;
inline constexpr int rank_enough_blocks = 256;
/// Other lines are cut into segments, which must pay for adding up their counts.
inline constexpr int rank_wanted_blocks = 1584;
inline constexpr int rank_least_tiles = 2;
/// top_k searches only the best groups, if that divides the length by the last of these.
inline constexpr int rank_group = 64;
inline constexpr int rank_group_threads = 256;
inline constexpr int rank_group_saving = 3;
/// Winners that need a radix sort must be this many times fewer than the elements, and those so
/// many that their own sort takes longer than its launches.
inline constexpr int rank_sort_saving = 8;
inline constexpr int rank_slow_sort = 1 << 22;

inline constexpr int scan_threads = 256;
/// Loads that a thread issues before it uses any.
inline constexpr int scan_loads = 8;
/// With fewer threads than the first, lines are cut into segments to make about the second. That
/// reads the input twice.
inline constexpr int scan_enough_threads = 1 << 16;
inline constexpr int scan_wanted_threads = 1 << 19;
/// The least work that earns a thread.
inline constexpr int scan_thread_elements = 32;

/// With half or twice the loads or the blocks, histogram takes 4 to 9% longer. 512 threads measure
/// the same.
inline constexpr int histogram_threads = 256;
inline constexpr int histogram_loads = 16;
inline constexpr int histogram_blocks = 4096;
inline constexpr int histogram_full_blocks = 1024;
/// It allows 64 registers. With fewer, each element loads the bins' constants again.
inline constexpr int histogram_blocks_at_once = 4;
/// Of all the inputs that a thread holds at once.
inline constexpr int histogram_load_bytes = 128;
/// For a block's copies of its bins. More would leave the L1 cache little room for loads.
inline constexpr int histogram_copy_bytes = 16 << 10;
/// A favourite bin outlasts this many other entries in a row. Sorted indices wait as long for their
/// next one.
inline constexpr int histogram_most_lead = 7;

inline constexpr int recurrence_threads = 256;
/// It leaves a thread 64 registers. While one block runs its lines, the others move tiles.
inline constexpr int recurrence_resident_blocks = 4;
/// The words of the next tile that a thread holds, and of the steps that it reads ahead.
inline constexpr int recurrence_load_words = 32;
inline constexpr int recurrence_read_words = 16;
inline constexpr int recurrence_most_loads = 16;
/// With this much each, they leave the L1 cache room for their loads.
inline constexpr int recurrence_shared_bytes = 40 << 10;
/// A tile takes a cache line of each contiguous line. Of others it takes a few steps, and a sector
/// across them.
inline constexpr int recurrence_run_bytes = 128;
inline constexpr int recurrence_least_steps = 8;
inline constexpr int recurrence_least_lines = 8;
/// Blocks take fewer lines, and so more steps at a time, until there are this many.
inline constexpr int recurrence_wanted_blocks = 512;

inline constexpr int sparse_threads = 256;
inline constexpr int sparse_most_team = 32;
/// The entries that a thread loads at once. With 2, 4 and 8, and teams to match, banded rows of 27
/// take 121, 82 and 89. cuSPARSE takes 92, or 120 if it must repeat its bits.
inline constexpr int sparse_loads = 4;
/// A thread may take this many entries of a long row, or more if the whole matrix takes longer.
inline constexpr std::int64_t sparse_long_share = 64;
inline constexpr std::int64_t sparse_shares_at_once = 1 << 17;

inline constexpr int convolution_threads = 128;
/// A thread spends some 400 instructions on finding its tile, so it takes all the results that its
/// registers hold.
struct convolution_work {
  int run;     ///< its results. With an odd number, the threads of a warp use different banks
  int taps;    ///< the weights that it holds at once, which make whole packs
  int blocks;  ///< that leave each other enough registers
};
constexpr convolution_work convolution_work_for(int sum_bytes) {
  if (sum_bytes <= 4) return {31, 12, 7};
  return sum_bytes == 8 ? convolution_work{15, 12, 5} : convolution_work{7, 4, 5};
}
inline constexpr int convolution_loads = 8;
inline constexpr int convolution_shared_bytes = 40 << 10;
/// The costs that choose a tile's shape, in a thread's multiply-adds: of loading or storing an
/// element, and of each row of a tile, whose ends share sectors with other tiles.
inline constexpr int convolution_move_cost = 4;
inline constexpr int convolution_row_cost = 2;
/// Blocks share a window to make this many, but only in chunks that pay for adding up the shares.
inline constexpr int convolution_wanted_blocks = 924;
inline constexpr int convolution_least_chunk = 256;

}  // namespace GPUARRAY_NAMESPACE::detail::tuning
