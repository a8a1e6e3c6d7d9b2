#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/kernels/sweep.hpp>
#include <gpuarray/plan/ranks.hpp>

// Radix selection. Counting the leading digits of a range of keys shows which of them holds the
// rank, and that becomes the range. Every thread of a block calls these, with the same search.
namespace GPUARRAY_NAMESPACE::detail::backend {

inline constexpr int rank_bins = 1 << tuning::rank_digit_bits;

/// The rank that is sought. With fractions, each line has a search for each, among its numbers.
struct rank_goal {
  std::uint32_t rank;
  few_fractions fractions;

  [[nodiscard]] GPUARRAY_FN bool is_quantile() const { return fractions.count > 0; }
  [[nodiscard]] GPUARRAY_FN int per_line() const { return is_quantile() ? fractions.count : 1; }

  [[nodiscard]] GPUARRAY_DEVICE std::uint32_t rank_among(std::uint32_t total) const {
    if (!is_quantile()) return rank;
    const double fraction = fractions.values[blockIdx.x % fractions.count];
    return static_cast<std::uint32_t>(quantile_place(fraction, total));
  }
};

/// The key of `rank` is from `low` to `high`.
template <class Key>
struct rank_search {
  Key low;
  Key high;
  std::uint32_t inside;     ///< at most so many keys are in the range, and exactly once counted
  std::uint32_t below = 0;  ///< so many are less
  std::uint32_t total = 0;  ///< in the first range, or 0 before that is counted
  std::uint32_t rank = 0;

  [[nodiscard]] GPUARRAY_DEVICE bool is_found() const { return low == high; }
  [[nodiscard]] GPUARRAY_DEVICE bool holds(Key key) const { return key - low <= high - low; }
  [[nodiscard]] GPUARRAY_DEVICE bool holds_next_rank() const { return rank + 1 < below + inside; }

  /// How many bits of a key follow its digit.
  [[nodiscard]] GPUARRAY_DEVICE int shift() const {
    const int width = 64 - __clzll(static_cast<long long>(high - low));
    return built_in::max(width - tuning::rank_digit_bits, 0);
  }
};

struct alignas(16) digit_counts {
  std::uint32_t bins[rank_bins];
};

/// `counts` are in shared memory. From compute capability 8.0 on, the lanes that add 1 to the same
/// bin do so in one step, so equal keys do not contend. It ends with a barrier.
template <class Bits, class Key>
GPUARRAY_DEVICE void count_digits(const stretch<Bits>& elements, key_order<Bits> order,
                                  const rank_search<Key>& search, digit_counts& counts) {
#pragma unroll
  for (int bin = 0; bin < rank_bins; bin += tuning::rank_threads) {
    counts.bins[bin + threadIdx.x] = 0;
  }
  __syncthreads();
  const int shift = search.shift();
  sweep(elements, [&](const tile_share<Bits>& share) {
    if (!share.has(0)) return;
#pragma unroll
    for (int row = 0; row < tuning::rank_loads; ++row) {
      const Key key = order.key_of(share.bits[row]);
      if (share.has(row) && search.holds(key)) {
        atomicAdd(&counts.bins[(key - search.low) >> shift], 1U);
      }
    }
  });
  __syncthreads();
}

/// The search within the digit that holds its rank. After it, `counts` may be written.
template <class Key>
GPUARRAY_DEVICE rank_search<Key> choose_digit(rank_search<Key> search, const digit_counts& counts,
                                              const rank_goal& goal) {
  constexpr int own_bins = rank_bins / tuning::rank_threads;
  __shared__ std::uint32_t chosen_digit;
  __shared__ std::uint32_t chosen_below;
  __shared__ std::uint32_t chosen_inside;

  std::uint32_t digit = threadIdx.x * own_bins;
  std::uint32_t own = 0;
#pragma unroll
  for (int k = 0; k < own_bins; ++k) own += counts.bins[digit + k];
  const block_sums<std::uint32_t> sums = sum_over_block(own);
  if (sums.total == 0) return {0, 0, 0};  // a quantile of NaNs
  if (search.total == 0) {
    search.total = sums.total;
    search.rank = goal.rank_among(sums.total);
  }
  std::uint32_t below = search.below + sums.before;
  if (below <= search.rank && search.rank < below + own) {
    while (below + counts.bins[digit] <= search.rank) below += counts.bins[digit++];
    chosen_digit = digit;
    chosen_below = below;
    chosen_inside = counts.bins[digit];
  }
  __syncthreads();
  const int shift = search.shift();
  search.low += Key{chosen_digit} << shift;
  search.high = search.low + built_in::min(search.high - search.low, (Key{1} << shift) - 1);
  search.below = chosen_below;
  search.inside = chosen_inside;
  return search;
}

/// What `gather` leaves, in shared or global memory.
template <class Key>
struct gathered {
  Key least_above;
  std::uint32_t count;
};

/// Appends the elements in the range of `search` to `to`, in no fixed order, unless its key is
/// found. It also notes the least key above the range, which may be that of the next rank.
template <class Bits, class Key>
GPUARRAY_DEVICE void gather(const stretch<Bits>& elements, key_order<Bits> order,
                            const rank_search<Key>& search, Bits* to, gathered<Key>& result) {
  Key least = highest<Key>;
  sweep(elements, [&](const tile_share<Bits>& share) {
    if (!share.has(0)) return;
    unsigned taken = 0;
#pragma unroll
    for (int row = 0; row < tuning::rank_loads; ++row) {
      const Key key = order.key_of(share.bits[row]);
      if (share.has(row) && search.holds(key)) taken |= 1U << row;
      if (share.has(row) && key > search.high) least = built_in::min(least, key);
    }
    if (taken == 0 || search.is_found()) return;
    std::uint32_t place = atomicAdd(&result.count, static_cast<unsigned>(__popc(taken)));
#pragma unroll
    for (int row = 0; row < tuning::rank_loads; ++row) {
      if ((taken >> row & 1U) != 0) to[place++] = static_cast<Bits>(share.bits[row]);
    }
  });
  least = least_of_lanes<warp_size>(least);
  if (threadIdx.x % warp_size == 0) atomicMin(&result.least_above, least);
}

/// The kernel declares this shared memory, since without optimisation ptxas may charge a device
/// function's shared variables to kernels that never call it.
template <class Bits, class Key>
struct search_memory {
  static constexpr int room = tuning::rank_shared_bytes / sizeof(Bits);
  digit_counts counts;
  Bits candidates[room];
  gathered<Key> kept;
};

/// Narrows `search` to one key, and for a quantile returns the key of the next rank. `elements`
/// include all that are in its range, and `least_above` is the least greater key that they lack.
template <class Bits, class Key>
GPUARRAY_DEVICE Key finish_search(stretch<Bits> elements, key_order<Bits> order,
                                  const rank_goal& goal, rank_search<Key>& search, Key least_above,
                                  search_memory<Bits, Key>& shared) {
  auto& [counts, candidates, kept] = shared;
  if (threadIdx.x == 0) kept = {least_above, 0};
  __syncthreads();

  while (!search.is_found()) {
    if (search.inside <= shared.room && elements.line != candidates) {
      gather(elements, order, search, candidates, kept);
      __syncthreads();
      elements = {candidates, 0, kept.count};
    }
    count_digits(elements, order, search, counts);
    search = choose_digit(search, counts, goal);
  }
  if (!goal.is_quantile() || search.holds_next_rank()) return search.low;
  gather(elements, order, search, candidates, kept);
  __syncthreads();
  return kept.least_above;
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
