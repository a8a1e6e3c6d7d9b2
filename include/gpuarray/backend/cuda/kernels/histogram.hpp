#pragma once

#include <cstdint>

#include <gpuarray/backend/bin_entry.hpp>
#include <gpuarray/backend/cuda/algorithm_tuning.hpp>
#include <gpuarray/backend/cuda/atomic.hpp>
#include <gpuarray/backend/cuda/kernels/elementwise.hpp>

// Additions to one address take turns, and in shared memory all but those of 32-bit integers are
// loops of compare-and-swap. So a block keeps its own bins where they fit, its lanes use different
// copies of them where those fit too, and a thread keeps the bin that it meets most in a register.
namespace GPUARRAY_NAMESPACE::detail::backend {

template <class... Ts>
constexpr int histogram_loads_of(type_list<Ts...> /*inputs*/) {
  int loads = tuning::histogram_loads;
  while (loads * (0 + ... + int{sizeof(Ts)}) > tuning::histogram_load_bytes) loads /= 2;
  return loads;
}

/// A thread takes one long pack at a time, whose elements share the work of finding it.
template <class Formula>
inline constexpr int histogram_width = max_of(
    pack_width<Formula>, has_fetch<Formula> ? 1 : histogram_loads_of(typename Formula::inputs{}));

template <class T>
struct histogram_pass {
  T* totals;
  unsigned shared_bins;  ///< all of them, or none
  int copy_shift;        ///< the copies of a bin lie side by side
  std::uint32_t tiles;   ///< of one pack for each thread of a block
};

/// The sum for the bin that has most of a thread's entries, if one does: Boyer and Moore's vote.
template <class Bin, class Weight>
class favourite_bin {
 public:
  /// Takes an entry, and passes at most one to `add`.
  template <class Add>
  GPUARRAY_DEVICE void take(Bin bin, Weight weight, const Add& add) {
    if (bin == bin_) {
      sum_ += weight;
      lead_ = built_in::min(lead_ + 1, tuning::histogram_most_lead);
      return;
    }
    const bool displaces = lead_ == 0;
    const Bin passed = displaces ? bin_ : bin;
    const Weight amount = displaces ? sum_ : weight;
    if (displaces) {
      bin_ = bin;
      sum_ = weight;
    } else {
      --lead_;
    }
    if (passed >= 0) add(passed, amount);
  }

  /// For a whole warp. One thread adds for all that share its favourite.
  template <class Add>
  GPUARRAY_DEVICE void finish(const Add& add) {
    constexpr unsigned warp = ~0U;
    if (const unsigned leading = __ballot_sync(warp, lead_ > 0); leading != 0) {
      const int first = __ffs(static_cast<int>(leading)) - 1;
      const bool agrees = bin_ == __shfl_sync(warp, bin_, first);
      Weight sum = agrees ? sum_ : empty_sum<Weight>;
#pragma unroll
      for (int gap = 1; gap < warp_size; gap *= 2) sum += __shfl_xor_sync(warp, sum, gap);
      if (agrees) sum_ = sum;
      if (agrees && static_cast<int>(threadIdx.x % warp_size) != first) bin_ = -1;
    }
    if (bin_ >= 0) add(bin_, sum_);
  }

 private:
  Bin bin_ = -1;
  Weight sum_ = 0;
  int lead_ = 0;
};

/// Calls `use(entry)` for this thread's part of a run of tiles.
template <class Formula, class Arguments, class Use>
GPUARRAY_DEVICE void for_each_entry(const Arguments& arguments, const Formula& formula,
                                    std::uint32_t tiles, const Use& use) {
  constexpr int width = histogram_width<Formula>;
  const auto start_of = [&](unsigned block) {
    return static_cast<std::uint32_t>(std::uint64_t{tiles} * block / gridDim.x);
  };
  const std::uint32_t end = start_of(blockIdx.x + 1);
  for (std::uint32_t tile = start_of(blockIdx.x); tile < end; ++tile) {
    const auto at = arguments.locate(tile * tuning::histogram_threads + threadIdx.x);
    const auto inputs = load_packs<Formula, width, 0>(arguments.operands, at);
    after_fetches<width>(formula, inputs, at.count, [&](const auto& rest, const auto& sources) {
      favouring_full_packs<width>(at, [&](const auto& where) {
        for_each_of<width>([&](int j) {
          if (j < where.count) use(evaluate(rest, sources, j));
        });
      });
    });
  }
}

template <class Formula, class T>
__global__ void __launch_bounds__(tuning::histogram_threads, tuning::histogram_blocks_at_once)
    histogram_kernel(GPUARRAY_GRID_CONSTANT elementwise_arguments<Formula::inputs::size> arguments,
                     GPUARRAY_GRID_CONSTANT Formula formula, histogram_pass<T> pass) {
  using traits = entry_traits<typename Formula::result>;
  using bin_type = typename traits::bin;
  using weight = typename traits::weight;
  extern __shared__ std::uint64_t histogram_memory[];
  auto* const sums = reinterpret_cast<weight*>(histogram_memory + 1);
  const int shift = traits::counts ? 0 : pass.copy_shift;
  const unsigned copies = 1U << shift;
  for (unsigned k = threadIdx.x; k < pass.shared_bins * copies; k += tuning::histogram_threads) {
    sums[k] = empty_sum<weight>;
  }
  __syncthreads();
  wait_for_previous_kernel();

  // Neighbouring lanes share a copy, so that a warp that adds a row meets each bank once.
  weight* const own = sums + threadIdx.x % warp_size * copies / warp_size;
  const bool is_shared = pass.shared_bins > 0;
  const auto add = [&](bin_type bin, weight amount) {
    if (!traits::counts && is_shared) {
      atomic_add(own + (static_cast<unsigned>(bin) << shift), amount);
    } else {
      atomic_add(pass.totals + bin, convert<T>(amount));
    }
  };
  if (traits::counts && is_shared) {
    // The hardware counts a warp's equal bins in one step. Bin -1 has a spare word, which saves a
    // branch for each element.
    for_each_entry(arguments, formula, pass.tiles,
                   [&](const auto& entry) { atomic_add(sums + detail::get<0>(entry), weight{1}); });
  } else {
    favourite_bin<bin_type, weight> favourite;
    for_each_entry(arguments, formula, pass.tiles, [&](const auto& entry) {
      const bin_type bin = detail::get<0>(entry);
      if (bin >= 0) favourite.take(bin, traits::weight_of(entry), add);
    });
    favourite.finish(add);
  }

  __syncthreads();
  for (unsigned bin = threadIdx.x; bin < pass.shared_bins; bin += tuning::histogram_threads) {
    weight sum = empty_sum<weight>;
    for (unsigned k = 0; k < copies; ++k) sum += sums[bin * copies + ((bin + k) & (copies - 1))];
    if (!is_empty_sum(sum)) atomic_add(pass.totals + bin, convert<T>(sum));
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
