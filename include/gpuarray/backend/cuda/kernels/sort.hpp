#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/kernels/grid.hpp>
#include <gpuarray/base/algorithm_tuning.hpp>
#include <gpuarray/base/key_order.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

inline constexpr int sort_tile = tuning::sort_threads * tuning::sort_thread_elements;

/// A binary search of the `run` places from `first` on, where `run` is a power of two.
template <class Precedes>
GPUARRAY_DEVICE unsigned count_preceding(unsigned first, unsigned run, const Precedes& precedes) {
  unsigned bound = first;
#pragma unroll 1
  for (unsigned step = run / 2; step > 0; step /= 2) {
    if (precedes(bound + step - 1)) bound += step;
  }
  return bound - first + (precedes(bound) ? 1 : 0);
}

/// A stable merge sort of as many whole lines as fit in a tile. An element never leaves its thread,
/// which only follows its rank: each round adds the elements of the neighbouring run that precede
/// it. It writes `values`, or else `indices`.
template <class Bits>
__global__ void __launch_bounds__(tuning::sort_threads, sizeof(Bits) <= 4 ? 2 : 1)
    sort_tiles_kernel(const Bits* from, Bits* values, std::int64_t* indices, std::int64_t size,
                      unsigned length, key_order<Bits> key_of) {
  constexpr int items = tuning::sort_thread_elements;
  using word = unsigned_of<(sizeof(Bits) < 4 ? 4 : sizeof(Bits))>;
  __shared__ word tile[sort_tile];
  const unsigned full = sort_tile / length * length;
  const std::int64_t first = std::int64_t{blockIdx.x} * full;
  const unsigned count = size - first < full ? static_cast<unsigned>(size - first) : full;
  const auto for_each_item = [&](auto visit) {
#pragma unroll
    for (int k = 0; k < items; ++k) {
      const unsigned at = k * tuning::sort_threads + threadIdx.x;
      if (at < count) visit(k, at);
    }
  };
  wait_for_previous_kernel();

  word key[items];
  unsigned line[items];
  unsigned rank[items];
  for_each_item([&](int k, unsigned at) { key[k] = from[first + at]; });
  for_each_item([&](int k, unsigned at) {
    key[k] = key_of(static_cast<Bits>(key[k]));
    rank[k] = at % length;
    line[k] = at - rank[k];
  });

  for (unsigned run = 1; run < length; run *= 2) {
    for_each_item([&](int k, unsigned /*at*/) { tile[line[k] + rank[k]] = key[k]; });
    __syncthreads();
    for_each_item([&](int k, unsigned /*at*/) {
      const bool is_second = (rank[k] & run) != 0;
      const unsigned neighbour = (rank[k] ^ run) & ~(run - 1);
      const auto precedes = [&](unsigned place) {
        if (place >= length) return false;
        const word other = tile[line[k] + place];
        return is_second ? other <= key[k] : other < key[k];
      };
      rank[k] = (rank[k] & ~run) + count_preceding(neighbour, run, precedes);
    });
    __syncthreads();
  }

  // Passing the result through the tile lets a warp write neighbours.
  for_each_item([&](int k, unsigned at) {
    tile[line[k] + rank[k]] = values != nullptr ? word{from[first + at]} : word{at - line[k]};
  });
  __syncthreads();
  for_each_item([&](int /*k*/, unsigned at) {
    if (values != nullptr) {
      values[first + at] = static_cast<Bits>(tile[at]);
    } else {
      indices[first + at] = static_cast<std::int64_t>(tile[at]);
    }
  });
}

/// A radix sort leaves negative NaNs at the front. This copies each line that has any, with them
/// moved to the back if `rotate`, and of the other lines only the first element, which says so.
template <class Bits>
__global__ void move_nans_kernel(const Bits* from, Bits* to, std::int64_t length,
                                 key_order<Bits> order, bool rotate) {
  from += blockIdx.x * length;
  to += blockIdx.x * length;
  const std::int64_t thread = std::int64_t{blockIdx.y} * blockDim.x + threadIdx.x;
  wait_for_previous_kernel();
  if (!order.is_negative_nan(from[0])) {
    if (thread == 0) to[0] = from[0];
    return;
  }
  std::int64_t nans = 0;
  for (std::int64_t end = rotate ? length : 0; nans < end;) {
    const std::int64_t middle = (nans + end) / 2;
    if (order.is_negative_nan(from[middle])) {
      nans = middle + 1;
    } else {
      end = middle;
    }
  }
  for (std::int64_t i = thread; i < length; i += std::int64_t{gridDim.y} * blockDim.x) {
    to[i < nans ? i - nans + length : i - nans] = from[i];
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
