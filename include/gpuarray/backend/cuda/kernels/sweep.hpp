#pragma once

#include <cub/block/block_scan.cuh>

#include <cstdint>
#include <type_traits>

#include <gpuarray/backend/cuda/algorithm_tuning.hpp>
#include <gpuarray/backend/cuda/kernels/grid.hpp>
#include <gpuarray/types/key_order.hpp>

// How a block that looks for a rank passes over its elements. Every thread of it calls these.
namespace GPUARRAY_NAMESPACE::detail::backend {

inline constexpr int rank_tile = tuning::rank_threads * tuning::rank_loads;

/// A key in a type that atomics and shuffles take.
template <class Bits>
using wide_key = std::conditional_t<sizeof(Bits) == 8, unsigned long long, unsigned>;

/// Elements `begin` to `end` of a line.
template <class Bits>
struct stretch {
  const Bits* line;
  std::int64_t begin;
  std::int64_t end;
};

/// What a thread holds of a tile. A warp holds neighbouring elements, a row of them for each load.
template <class Bits>
struct tile_share {
  wide_key<Bits> bits[tuning::rank_loads];
  std::int64_t first;
  int reach;  ///< how far the elements go on from `first`

  [[nodiscard]] GPUARRAY_DEVICE bool has(int row) const { return row * warp_size < reach; }
};

/// Calls `visit(share)` for each tile in turn, in every thread.
template <class Bits, class Visit>
GPUARRAY_DEVICE void sweep(const stretch<Bits>& elements, const Visit& visit) {
  const auto thread = static_cast<int>(threadIdx.x);
  const int own = thread / warp_size * warp_size * tuning::rank_loads + thread % warp_size;
  const auto take = [&](std::int64_t tile, int reach) {
    tile_share<Bits> share{{}, tile + own, reach};
    const Bits* const from = elements.line + share.first;
#pragma unroll
    for (int row = 0; row < tuning::rank_loads; ++row) {
      if (share.has(row)) share.bits[row] = from[std::int64_t{row} * warp_size];
    }
    visit(share);
  };
  std::int64_t tile = elements.begin;
  // With a constant reach, whole tiles check no bounds.
#pragma unroll 1
  for (; tile + rank_tile <= elements.end; tile += rank_tile) take(tile, rank_tile);
  if (tile < elements.end) take(tile, static_cast<int>(elements.end - tile) - own);
}

template <class Count>
struct block_sums {
  Count before;  ///< of the earlier threads
  Count total;
};

/// It ends with a barrier.
template <class Count>
GPUARRAY_DEVICE block_sums<Count> sum_over_block(Count own) {
  using scan = cub::BlockScan<Count, tuning::rank_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename scan::TempStorage storage;
  block_sums<Count> sums{};
  scan(storage).ExclusiveSum(own, sums.before, sums.total);
  __syncthreads();
  return sums;
}

/// The least key of each `Lanes` neighbouring threads.
template <int Lanes, class Key>
GPUARRAY_DEVICE Key least_of_lanes(Key key) {
#pragma unroll
  for (int distance = 1; distance < Lanes; distance *= 2) {
    key = built_in::min(key, __shfl_xor_sync(~0U, key, distance));
  }
  return key;
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
