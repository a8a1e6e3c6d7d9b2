#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/kernels/rank_search.hpp>

// Moves the elements of a line by how they compare with the key that a search found, the pivot.
// Their places come from counts, not from atomics, so they keep their order.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// How many keys are less than the pivot, and how many equal it.
struct tally {
  std::uint32_t less;
  std::uint32_t equal;
};

GPUARRAY_DEVICE tally tally_over_block(tally own) {
  const std::uint64_t both = sum_over_block(std::uint64_t{own.equal} << 32 | own.less).total;
  return {static_cast<std::uint32_t>(both), static_cast<std::uint32_t>(both >> 32)};
}

template <class Bits, class Key>
GPUARRAY_DEVICE void add_to_tally(tally& own, const tile_share<Bits>& share, key_order<Bits> order,
                                  Key pivot) {
  if (!share.has(0)) return;
#pragma unroll
  for (int row = 0; row < tuning::rank_loads; ++row) {
    const Key key = order.key_of(share.bits[row]);
    if (share.has(row) && key < pivot) ++own.less;
    if (share.has(row) && key == pivot) ++own.equal;
  }
}

/// An element, with the tally of those before it in its line.
template <class Bits>
struct split_element {
  wide_key<Bits> bits;
  wide_key<Bits> key;
  std::uint32_t index;
  tally before;
};

/// Writes a line's lesser elements, then those that equal the pivot, and then the rest.
template <class Bits>
struct write_partition {
  static constexpr bool takes_greater = true;

  Bits* to;
  std::int64_t length;

  GPUARRAY_DEVICE void operator()(std::int64_t line, const rank_search<wide_key<Bits>>& pivot,
                                  const split_element<Bits>& element) const {
    const auto [less, equal] = element.before;
    const std::uint32_t greater = element.index - less - equal;
    const std::uint32_t place = element.key < pivot.low    ? less
                                : element.key == pivot.low ? pivot.below + equal
                                                           : pivot.below + pivot.inside + greater;
    to[line * length + place] = static_cast<Bits>(element.bits);
  }
};

/// Writes the keys and indices of the `k` elements up to the pivot's rank, in the line's order.
template <class Bits>
struct write_winners {
  static constexpr bool takes_greater = false;

  Bits* keys;
  std::uint32_t* indices;
  std::int64_t k;
  /// If a line is made of `k` groups from a longer one, their numbers there.
  const std::uint32_t* groups = nullptr;

  GPUARRAY_DEVICE void operator()(std::int64_t line, const rank_search<wide_key<Bits>>& pivot,
                                  const split_element<Bits>& element) const {
    constexpr std::uint32_t group = tuning::rank_group;
    const std::uint32_t ties = pivot.rank + 1 - pivot.below;
    if (element.key > pivot.low || (element.key == pivot.low && element.before.equal >= ties)) {
      return;
    }
    const std::int64_t place =
        line * k + element.before.less + built_in::min(element.before.equal, ties);
    const std::uint32_t index = element.index;
    keys[place] = static_cast<Bits>(element.key);
    indices[place] =
        groups == nullptr ? index : groups[line * k + index / group] * group + index % group;
  }
};

/// Calls `write` for the elements, which follow those of the tally `passed`. The whole block calls.
template <class Bits, class Key, class Write>
GPUARRAY_DEVICE void split(const stretch<Bits>& elements, key_order<Bits> order,
                           const rank_search<Key>& pivot, tally passed, const Write& write) {
  static_assert(rank_tile < 1 << 16, "the two counts of a tile share a word");
  const auto plus = [](tally start, std::uint32_t both) {
    return tally{start.less + (both & 0xffff), start.equal + (both >> 16)};
  };
  const unsigned earlier_lanes = (1U << threadIdx.x % warp_size) - 1;
  sweep(elements, [&](const tile_share<Bits>& share) {
    tally own{};
    add_to_tally(own, share, order, pivot.low);
    const block_sums<std::uint32_t> sums = sum_over_block(own.equal << 16 | own.less);
    tally row_start = plus(passed, __shfl_sync(~0U, sums.before, 0));
    passed = plus(passed, sums.total);
    if (__ballot_sync(~0U, Write::takes_greater ? share.has(0) : own.less + own.equal > 0) == 0) {
      return;
    }
#pragma unroll
    for (int row = 0; row < tuning::rank_loads; ++row) {
      const Key key = order.key_of(share.bits[row]);
      const unsigned less = __ballot_sync(~0U, share.has(row) && key < pivot.low);
      const unsigned equal = __ballot_sync(~0U, share.has(row) && key == pivot.low);
      const auto through = [&](unsigned lanes) {
        return tally{row_start.less + __popc(less & lanes),
                     row_start.equal + __popc(equal & lanes)};
      };
      if (share.has(row)) {
        const auto index = static_cast<std::uint32_t>(share.first) + row * warp_size;
        write(blockIdx.x, pivot, {share.bits[row], key, index, through(earlier_lanes)});
      }
      row_start = through(~0U);
    }
  });
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
