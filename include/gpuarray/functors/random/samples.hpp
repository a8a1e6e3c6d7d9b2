#pragma once

#include <cstdint>

#include <gpuarray/functors/random/distributions.hpp>

// The tasks that write a draw, and move a graph's place in the sequence.
namespace GPUARRAY_NAMESPACE::detail {

/// Where a draw starts: at `bits`, or, in a graph, that far beyond a place kept on the device.
struct sequence_source {
  philox_sequence bits;
  const philox_sequence* replayed = nullptr;

  GPUARRAY_DEVICE philox_sequence start() const {
    if (replayed == nullptr) return bits;
    return {replayed->seed, replayed->position + bits.position};
  }
};

struct move_sequence {
  philox_sequence* place;
  sequence_source to;

  GPUARRAY_DEVICE void operator()(std::int64_t /*index*/) const { *place = to.start(); }
};

/// Writes the sample that one block of the sequence gives.
template <class T, class Distribution>
struct write_sample {
  T* values;
  std::int64_t size;
  sequence_source bits;
  Distribution distribution;

  using result = typename Distribution::result;

  GPUARRAY_DEVICE void operator()(std::int64_t block) const {
    const result drawn = distribution(bits.start()[block]);
    const std::int64_t first = block * result::size;
    if (first + result::size <= size) {
      reinterpret_cast<result*>(values)[block] = drawn;
    } else {
      for (int i = 0; i < result::size; ++i) {
        if (first + i < size) values[first + i] = drawn.values[i];
      }
    }
  }
};

struct write_shuffled {
  std::int64_t* values;
  std::int64_t size;
  sequence_source bits;
  shuffle order{size, bits.bits};  // The host works out the keys, except in a graph.

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    values[i] = bits.replayed != nullptr ? shuffle(size, bits.start())(i) : order(i);
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
