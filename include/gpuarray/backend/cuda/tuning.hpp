#pragma once

#include <gpuarray/plan/tuning.hpp>

// The constants of formulas' kernels. Times are microseconds on an H100, for the benchmark named.
namespace GPUARRAY_NAMESPACE::detail::tuning {

/// The widest load that a thread can issue.
inline constexpr int pack_bytes = 16;

/// Beyond this many inputs a thread has enough loads in flight and runs short of registers: with
/// two packs, adam in half takes 2015 against 1252.
inline constexpr int few_inputs = 6;

/// 128 threads measure the same. With one pack normalize_u8 has too few bytes in flight: 475
/// against 458.
inline constexpr int elementwise_threads = 256;
inline constexpr int elementwise_packs = 2;
/// A thread has one such pack in a formula that fetches.
inline constexpr int fetch_pack_bytes = 32;
/// With 64 and 256, embedding takes 13% and 5% longer.
inline constexpr int fetch_threads = 128;
/// A stencil with more rolls for each float that it stores is peeled. On an H200 a cube of side
/// 400, with six, takes 213 peeled and 203 unpeeled. gradient_magnitude has eight: 161 and 313.
inline constexpr int unpeeled_rolls = 6;
/// Packs cut from rows this short are part padding. Running them down the columns instead takes a
/// softmax over axis 0 of ten columns from 1815 to 1650, and costs center_xyz 1%.
inline constexpr int row_short_cols = 32;
/// Stacking a block's packs lets the L1 cache serve a stencil's rows: in half it takes 414, against
/// 486. It would cost bias_row 3%, so it is for operands within a few rows of each other.
inline constexpr int row_stack_reach = 4;
inline constexpr int row_stack_least_rows = 64;

/// Blocks read ahead by one part in so many of the L2 cache. periodic_laplacian takes 196 without,
/// 177 with a lead of 1 or 2 MB, and 212 with 8. On an H200 it costs stencil_27 5%, so the stepwise
/// kernel does without.
inline constexpr int read_ahead_cache_share = 48;
/// Not tuned: the size below which the host does not look for a stencil.
inline constexpr int read_ahead_least_elements = 1 << 20;

/// Aligning a row's warps takes unaligned nhwc_to_nchw from 817 to 718, and center_xyz from 607 to
/// 536. It may cost the row one more warp, so the row should be long.
inline constexpr int lead_least_cols = 2048;

/// With 256 threads, nhwc_to_nchw at odd sizes takes 854 against 780. With 32 patches across a
/// block, add_transposed takes 1076 against 1054.
inline constexpr int patch_threads = 512;
inline constexpr int patch_side = 4;
inline constexpr int patch_threads_across = 16;
/// Not tuned: two warps' worth.
inline constexpr int patch_min_plane = 1024;

/// A `let` with more inputs loads them stepwise. That would take newton_8, which has 12, from 417
/// to 510.
inline constexpr int let_inputs = 16;
/// With 32 threads stencil_27 takes 353 against 337, but hdiff, in `double`, 149 against 152. With
/// 64, stencil_125 takes 3085 against 1646.
inline constexpr int stepwise_threads = 64;
inline constexpr int stepwise_wide_threads = 32;
inline constexpr int stepwise_long_threads = 256;
inline constexpr int stepwise_long_inputs = 63;
/// Of a thread's pack, which shares the work of finding each operand.
inline constexpr int stepwise_pack_bytes = 32;
/// With more, packs are half as long, since all outputs wait in registers: d3q19 would spill.
inline constexpr int stepwise_few_outputs = 8;

/// With 64 threads the formulas measure the same.
inline constexpr int program_threads = 128;
/// More packs spread the cost of a task, and more cells leave fewer warps: from one pack to four,
/// two_names goes from 585 to 522 with 5 slots, and lattice_boltzmann from 1673 to 3535 with 15.
inline constexpr int program_packs = 4;
inline constexpr int program_cells = 20;
/// Not tuned: the loads that a thread has in flight.
inline constexpr int program_load_batch = 24;
/// Room for the operands and tasks of a program. Against 3800 bytes, it adds 4 to a launch.
inline constexpr int program_code_bytes = 16000;
/// What a kernel may have without asking.
inline constexpr int shared_bytes_unasked = 48 << 10;

/// Packs loaded before any is used, and the fewest that earn a team one more thread.
inline constexpr int reduce_packs = 4;
inline constexpr int reduce_packs_per_thread = 8;
/// A team loads so short a row at once, if it has one input. Rows of 64 then take 92 against 100.
inline constexpr int reduce_short_steps = 128;
/// Not tuned. Where so many packs of results fill the GPU, a thread takes so few steps alone.
inline constexpr int reduce_lone_packs = 1 << 19;
inline constexpr int reduce_lone_steps = 64;

inline constexpr int pairs_threads = 256;
/// An innermost formula of up to this many inputs is also compiled for inputs that alternate.
inline constexpr int pairs_few_inputs = 4;
/// From 8 members to 4, kernel_density goes from 230 to 226.5. With a reduction inside,
/// nearest_neighbour_64 goes from 823 to 1077.
inline constexpr int pairs_team = 4;
inline constexpr int pairs_nested_team = 8;
// The rest of the constants for pairs are reasoned, not swept.
/// Shared memory for panels, and for the states of components. Four blocks fit a multiprocessor.
inline constexpr int pairs_panel_bytes = 32 << 10;
inline constexpr int pairs_state_bytes = 32 << 10;
/// The steps between two barriers.
inline constexpr int pairs_panel_depth = 32;
inline constexpr int pairs_least_depth = 8;
inline constexpr int pairs_sector_elements = 8;
/// Columns times depth that earn a team one more thread.
inline constexpr int pairs_member_work = 128;
inline constexpr int pairs_enough_threads = 1 << 16;
/// The reduced loop is shared among up to so many blocks, or fewer where columns are kept, since
/// each block then leaves many states.
inline constexpr int pairs_blocks = 2048;
inline constexpr int pairs_square_blocks = 512;
inline constexpr int pairs_least_steps = 128;
/// The most rounds or steps that one state takes in, which bounds the error of a sum.
inline constexpr int pairs_longest_run = 1 << 15;

/// Blocks of at least 256 threads measure the same.
inline constexpr int fused_min_threads = 128;
/// Short rows still get a few threads: softmax over rows of 16 takes 763 with two and 951 with one,
/// and over rows of 64 takes 710 with four and 788 with eight.
inline constexpr int fused_least_thread_elements = 8;
inline constexpr int fused_neighbours = 4;
/// The most that a pack of an input wider than the row's own type may take. With 32, masked_softmax
/// takes 3% longer.
inline constexpr int fused_widest_pack_bytes = 64;
/// It allows 80 registers. With 91, masked_softmax takes 5% longer, and with 64 it spills.
inline constexpr int fused_mixed_bound = 768;

/// Waiting for each prefetch takes the plain CUDA calls of managed_round_trip from 745 to 476. The
/// limit is not tuned: moving that much takes about as long as the hand-over that it saves.
inline constexpr int waited_prefetch_bytes = 2 << 20;

}  // namespace GPUARRAY_NAMESPACE::detail::tuning
