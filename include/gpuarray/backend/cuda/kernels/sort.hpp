#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/algorithm_tuning.hpp>
#include <gpuarray/backend/cuda/kernels/grid.hpp>
#include <gpuarray/backend/cuda/kernels/indexer.hpp>
#include <gpuarray/types/key_order.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

inline constexpr int sort_tile = tuning::sort_threads * tuning::sort_thread_elements;

/// A tile holds whole lines, each padded to a whole number of threads.
struct sort_shape {
  std::int64_t lines;
  int length;
  divider line_threads;
};

/// What a block shares. A merge looks at one key past its end, without using it.
template <class Key>
struct sort_slots {
  Key keys[sort_tile + 1];
  std::uint16_t origins[sort_tile];
};

/// The neighbouring elements that one thread holds, and the slots that they started in.
template <class Key>
struct sort_share {
  static constexpr int items = tuning::sort_thread_elements;

  Key keys[items];
  unsigned origins[items];

  /// Only neighbours are exchanged, so equal keys keep their order.
  GPUARRAY_DEVICE void sort() {
#pragma unroll
    for (int pass = 0; pass < items; ++pass) {
#pragma unroll
      for (int k = pass % 2; k + 1 < items; k += 2) {
        if (keys[k] <= keys[k + 1]) continue;
        const Key key = keys[k];
        const unsigned origin = origins[k];
        keys[k] = keys[k + 1];
        origins[k] = origins[k + 1];
        keys[k + 1] = key;
        origins[k + 1] = origin;
      }
    }
  }

  /// Takes what the stable merge of the runs on either side of `middle` would put from `slot` on.
  GPUARRAY_DEVICE void merge(const sort_slots<Key>& tile, int begin, int middle, int end,
                             int slot) {
    // A binary search for where the first run has got to by then.
    int left = built_in::max(begin, slot - (end - middle));
    for (int limit = built_in::min(slot, middle); left < limit;) {
      const int probe = (left + limit) / 2;
      if (tile.keys[probe] <= tile.keys[middle + slot - probe - 1]) {
        left = probe + 1;
      } else {
        limit = probe;
      }
    }
    int right = middle + slot - left;
    Key left_key = tile.keys[left];
    Key right_key = tile.keys[right];
#pragma unroll
    for (int k = 0; k < items; ++k) {
      const bool takes_left = right == end || (left < middle && left_key <= right_key);
      const int taken = takes_left ? left : right;
      keys[k] = takes_left ? left_key : right_key;
      origins[k] = tile.origins[taken];
      const Key next = tile.keys[taken + 1];
      if (takes_left) {
        left_key = next;
        ++left;
      } else {
        right_key = next;
        ++right;
      }
    }
  }
};

/// Sorts each line of the tile's keys, and leaves in its origins the slots that they came from.
template <class Key>
GPUARRAY_DEVICE void sort_lines(sort_slots<Key>& tile, const divider& line_threads) {
  constexpr int items = tuning::sort_thread_elements;
  std::uint32_t line = threadIdx.x;
  const auto member = static_cast<int>(line_threads.divide(line));
  const auto members = static_cast<int>(line_threads.divisor);
  const int own = static_cast<int>(threadIdx.x) * items;
  const auto slot_of = [&](int other) {
    return own + (built_in::min(other, members) - member) * items;
  };

  sort_share<Key> share;
#pragma unroll
  for (int k = 0; k < items; ++k) {
    share.keys[k] = tile.keys[own + k];
    share.origins[k] = own + k;
  }
  share.sort();
  for (int run = 1;; run *= 2) {
#pragma unroll
    for (int k = 0; k < items; ++k) {
      tile.keys[own + k] = share.keys[k];
      tile.origins[own + k] = static_cast<std::uint16_t>(share.origins[k]);
    }
    __syncthreads();
    if (run >= members) return;
    const int first = member & -(2 * run);
    share.merge(tile, slot_of(first), slot_of(first + run), slot_of(first + 2 * run), own);
    __syncthreads();
  }
}

/// A stable merge sort of short lines, in shared memory. It writes `values`, or else `indices`.
template <class Bits>
__global__ void __launch_bounds__(tuning::sort_threads, sizeof(Bits) <= 4 ? 2 : 1)
    sort_tiles_kernel(const Bits* from, Bits* values, std::int64_t* indices, sort_shape shape,
                      key_order<Bits> key_of) {
  constexpr int items = tuning::sort_thread_elements;
  using key = unsigned_of<(sizeof(Bits) < 4 ? 4 : sizeof(Bits))>;
  __shared__ sort_slots<key> tile;
  const unsigned tile_lines = blockDim.x / shape.line_threads.divisor;
  const std::int64_t first_line = std::int64_t{blockIdx.x} * tile_lines;
  const std::int64_t first = first_line * shape.length;

  // Neighbouring threads move neighbouring elements. `at` is negative for padding.
  const auto for_each_slot = [&](auto visit) {
#pragma unroll
    for (int k = 0; k < items; ++k) {
      const unsigned slot = k * blockDim.x + threadIdx.x;
      std::uint32_t line = slot / items;
      const auto col = static_cast<int>(shape.line_threads.divide(line) * items + slot % items);
      const bool exists = col < shape.length && first_line + line < shape.lines;
      visit(k, slot, col, exists ? static_cast<int>(line) * shape.length + col : -1);
    }
  };
  wait_for_previous_kernel();

  Bits bits[items];
  for_each_slot([&](int k, unsigned, int, int at) { bits[k] = at < 0 ? 0 : from[first + at]; });
  for_each_slot([&](int k, unsigned slot, int, int at) {
    tile.keys[slot] = at < 0 ? highest<key> : key_of(bits[k]);
  });
  __syncthreads();
  sort_lines(tile, shape.line_threads);

  // Keys have lost the sign of zero and the bits of NaN, so the elements take their place.
  for_each_slot([&](int k, unsigned slot, int, int) { tile.keys[slot] = bits[k]; });
  __syncthreads();
  for_each_slot([&](int, unsigned slot, int col, int at) {
    if (at < 0) return;
    const unsigned origin = tile.origins[slot];
    if (values != nullptr) {
      values[first + at] = static_cast<Bits>(tile.keys[origin]);
    } else {
      indices[first + at] = origin + col - slot;
    }
  });
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
