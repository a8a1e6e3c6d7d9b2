#pragma once

#include <cstdint>
#include <cstring>

#include <gpuarray/backend/cuda/kernels/grid.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// Applies a warp shuffle to each word of `state`.
template <class State, class Shuffle>
GPUARRAY_DEVICE State shuffled(State state, const Shuffle& shuffle) {
  std::uint32_t words[(sizeof(State) + 3) / 4] = {};
  memcpy(words, &state, sizeof state);
#pragma unroll
  for (std::uint32_t& word : words) word = shuffle(word);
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
  /// block calls it. `shared` holds a state for each warp, or for each thread if teams interleave,
  /// and may not be used again before another barrier.
  template <class Reducer, class State>
  GPUARRAY_DEVICE State merge(const Reducer& reducer, State state, State* shared) const {
    if (size_shift == 0) return state;
    const unsigned spacing = 1U << spacing_shift;
    const unsigned span = spacing << size_shift;
    state = merge_in_warp(reducer, state, span);
    if (span <= warp_size) return state;

    // What remains of a team is one state in each of several bands of threads.
    const int band_shift = spacing_shift > 5 ? spacing_shift : 5;
    const unsigned in_band = threadIdx.x & ((1U << band_shift) - 1);
    if (in_band < spacing) shared[(threadIdx.x >> band_shift << spacing_shift) + in_band] = state;
    __syncthreads();
    const State* remains = shared + ((threadIdx.x & ~(span - 1)) >> band_shift << spacing_shift);
    const unsigned count = span >> band_shift << spacing_shift;
    state = remains[in_band & (count - 1)];
#pragma unroll 1
    for (unsigned i = in_band + (1U << band_shift); i < count; i += 1U << band_shift) {
      state = reducer.merge(state, remains[i]);
    }
    return merge_in_warp(reducer, state, count);
  }

 private:
  template <class Reducer, class State>
  GPUARRAY_DEVICE State merge_in_warp(const Reducer& reducer, State state, unsigned span) const {
    const unsigned spacing = 1U << spacing_shift;
    if (span > warp_size) span = warp_size;
    const auto merge_across = [&](int distance) {
      const auto swap = [&](unsigned word) { return __shfl_xor_sync(~0U, word, distance); };
      state = reducer.merge(state, shuffled(state, swap));
    };
    if (span == warp_size * spacing) {
#pragma unroll
      for (int distance = 1; distance < warp_size; distance *= 2) merge_across(distance);
    } else {
#pragma unroll 1
      for (int distance = 1 << spacing_shift; distance < static_cast<int>(span); distance *= 2)
        merge_across(distance);
    }
    // Merging a with b may round otherwise than b with a, so all take the first member's result.
    const int first = static_cast<int>(threadIdx.x & ~(spacing < span ? span - spacing : 0));
    return shuffled(state, [&](unsigned word) { return __shfl_sync(~0U, word, first); });
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail::backend
