#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/elementwise.hpp>
#include <gpuarray/backend/cuda/kernels/histogram.hpp>
#include <gpuarray/backend/cuda/launch.hpp>
#include <gpuarray/support/numbers.hpp>

// CUB's even histogram rounds samples near an edge into other bins than NumPy's, keeps no more than
// 256 bins in shared memory, and takes no weights.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// Adds the entries that `formula` gives over `nest` to `totals`, which has so many `bins`.
template <class Formula, class T>
void run_histogram(const queue& on, const Formula& formula, loop_nest nest, T* totals,
                   std::int64_t bins) {
  using traits = entry_traits<typename Formula::result>;
  constexpr int width = histogram_width<Formula>;
  constexpr int bin_bytes = sizeof(typename traits::weight);
  constexpr int spare_bytes = sizeof(std::uint64_t);
  constexpr int threads = tuning::histogram_threads;
  // Neighbouring threads take neighbouring elements, as for a fetch, where those may go to
  // neighbouring bins, or a pack would not fit one load.
  if (nest.rank() > 1 || width > pack_width<Formula>) nest.operands.front().is_fetched = true;
  const auto arguments = describe_elementwise<Formula::inputs::size>(nest, width);
  const std::int64_t tiles =
      ceil_div(std::int64_t{arguments.nest.packs} * arguments.short_row.divisor, threads);

  const bool is_shared =
      bins <=
      min_of<std::int64_t>(nest.size(), (tuning::shared_bytes_unasked - spare_bytes) / bin_bytes);
  const int shared_bins = is_shared ? static_cast<int>(bins) : 0;
  int copy_shift = traits::counts ? 0 : shift_to_cover(warp_size);
  while (copy_shift > 0 && shared_bins * bin_bytes << copy_shift > tuning::histogram_copy_bytes) {
    --copy_shift;
  }
  // A block should have several entries for each sum that it must add in the end, and many once
  // the GPU is full.
  const auto blocks_with = [&](int entries) {
    return ceil_div(nest.size(), threads * width + entries * shared_bins);
  };
  const auto to_fill = min_of<std::int64_t>(blocks_with(8), tuning::histogram_full_blocks);
  const auto blocks =
      min_of<std::int64_t>(max_of(to_fill, blocks_with(64)), tuning::histogram_blocks);
  launch(on, GPUARRAY_KERNEL(histogram_kernel, Formula, T), static_cast<unsigned>(blocks),
         {threads, spare_bytes + (shared_bins * bin_bytes << copy_shift)}, arguments, formula,
         histogram_pass<T>{totals, static_cast<unsigned>(shared_bins), copy_shift,
                           static_cast<std::uint32_t>(tiles)});
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
