#pragma once

#include <cstdint>
#include <cstring>

#include <gpuarray/backend/cuda/kernels/grid.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

inline constexpr int largest_state_bytes = 32;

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

/// The state of the lane whose number differs from this one's by the bit `distance`.
template <class State>
GPUARRAY_DEVICE State of_partner(State state, int distance) {
  return shuffled(state, [&](unsigned word) { return __shfl_xor_sync(~0U, word, distance); });
}

/// Adds `value()` to a reducer's state if the element exists. Computing it regardless, where that
/// is harmless, saves a branch for each element.
template <bool Pure, class Reducer, class State, class Value>
GPUARRAY_DEVICE void add_if(bool exists, const Reducer& reducer, State& state, const Value& value,
                            std::uint32_t index) {
  if (!(Pure && Reducer::pure) && !exists) return;
  const State added = reducer.add(state, value(), index);
  state = exists ? added : state;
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

  /// This thread's team, counting through the blocks.
  [[nodiscard]] GPUARRAY_DEVICE std::uint32_t team(std::uint32_t block) const {
    const std::uint32_t teams = blockDim.x >> size_shift;
    return block * teams +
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
    const unsigned first = threadIdx.x & ~(span - spacing);
    if (span <= warp_size) {
      // Merging a with b may round differently from b with a, so all take the first member's
      // result.
      return shuffled(
          state, [&](unsigned word) { return __shfl_sync(~0U, word, static_cast<int>(first)); });
    }

    // What remains of a team is one state in each of a few bands of threads.
    const int band_shift = spacing_shift > 5 ? spacing_shift : 5;
    const auto slot = [&](unsigned thread) {
      return shared + (thread >> band_shift << spacing_shift) + (thread & (spacing - 1));
    };
    if ((threadIdx.x & ((1U << band_shift) - 1)) < spacing) *slot(threadIdx.x) = state;
    __syncthreads();
    const State* remains = slot(first);
    state = *remains;
#pragma unroll 1
    for (unsigned bands = span >> band_shift; bands > 1; --bands) {
      remains += spacing;
      state = reducer.merge(state, *remains);
    }
    return state;
  }

  /// The part of `merge` within each warp, for teams that lie across `span` threads.
  template <class Reducer, class State>
  GPUARRAY_DEVICE State merge_in_warp(const Reducer& reducer, State state, unsigned span) const {
    const auto merge_across = [&](int distance) {
      state = reducer.merge(state, of_partner(state, distance));
    };
    if (spacing_shift == 0 && span >= warp_size) {
#pragma unroll
      for (int distance = 1; distance < warp_size; distance *= 2) merge_across(distance);
    } else {
      const int end = span < warp_size ? static_cast<int>(span) : warp_size;
#pragma unroll 1
      for (int distance = 1 << spacing_shift; distance < end; distance *= 2) merge_across(distance);
    }
    return state;
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail::backend
