#pragma once

#include <cstdint>
#include <cstring>

#include <gpuarray/backend/cuda/kernels/grid.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

template <class State>
GPUARRAY_DEVICE State from_lane(State state, unsigned source) {
  std::uint32_t words[(sizeof(State) + 3) / 4] = {};
  memcpy(words, &state, sizeof state);
#pragma unroll
  for (std::uint32_t& word : words) word = __shfl_sync(~0U, word, static_cast<int>(source));
  memcpy(&state, words, sizeof state);
  return state;
}

/// How a block's threads form teams, each of which reduces to one result. Members are neighbours
/// (`spacing_shift` is 0), or else the teams interleave across the whole block.
struct team_layout {
  int size_shift;
  int spacing_shift;

  [[nodiscard]] GPUARRAY_FN int size() const { return 1 << size_shift; }

  [[nodiscard]] GPUARRAY_DEVICE std::uint32_t member() const {
    return threadIdx.x >> spacing_shift & (size() - 1);
  }

  /// This thread's team, counting through the grid.
  [[nodiscard]] GPUARRAY_DEVICE std::uint32_t team() const {
    const std::uint32_t teams = blockDim.x >> size_shift;
    return blockIdx.x * teams +
           (spacing_shift == 0 ? threadIdx.x >> size_shift : threadIdx.x & (teams - 1));
  }

  /// Merges the members' states in a fixed order, and gives all of them the same bits. The whole
  /// block calls it. `shared` holds a state for each warp, or for each thread if teams interleave.
  template <class Reducer, class State>
  GPUARRAY_DEVICE State merge(const Reducer& reducer, State state, State* shared) const {
    const unsigned spacing = 1U << spacing_shift;
    const unsigned span = spacing << size_shift;
    const unsigned lane = threadIdx.x % warp_size;
    const unsigned span_in_warp = span < warp_size ? span : warp_size;
    for (unsigned distance = spacing; distance < span_in_warp; distance *= 2) {
      state = reducer.merge(state, from_lane(state, lane ^ distance));
    }
    if (span <= warp_size) return from_lane(state, lane & ~(span - spacing));

    // What remains of a team is one state in each of several bands of threads.
    const int band_shift = spacing_shift > 5 ? spacing_shift : 5;
    const unsigned column = threadIdx.x & (spacing - 1);
    if ((threadIdx.x & ((1U << band_shift) - 1)) == column) {
      shared[(threadIdx.x >> band_shift << spacing_shift) + column] = state;
    }
    __syncthreads();
    const State* bands = shared + ((threadIdx.x & ~(span - 1)) >> band_shift << spacing_shift);
    state = bands[column];
#pragma unroll 1
    for (unsigned band = 1; band < span >> band_shift; ++band) {
      state = reducer.merge(state, bands[(band << spacing_shift) + column]);
    }
    __syncthreads();
    return state;
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail::backend
