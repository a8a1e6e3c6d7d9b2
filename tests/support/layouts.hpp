// Matrices of small integers, on which short formulas are exact in every type.
#pragma once

#include <cstdint>
#include <vector>

#include <gpuarray/core.hpp>

#include "support/data.hpp"

namespace support {

// Element i of a fixed sequence of the integers from -4 to 4. Each seed has its own.
inline int64_t small_integer(int64_t i, int64_t seed = 0) {
  return static_cast<int64_t>(scramble(static_cast<std::uint64_t>(i + (seed << 32))) % 9) - 4;
}

template <class T = float>
ga::device_array<T> small_integers(const ga::dims& shape, int64_t seed = 0) {
  return tabulate<T>(shape, [seed](int64_t i) { return small_integer(i, seed); });
}

struct laid_out {
  const char* layout;
  ga::device_view<const float> view;
};

// Views of one shape and one type, so that a single statement meets them all.
inline std::vector<laid_out> every_layout(int64_t rows, int64_t cols) {
  return {{"contiguous", small_integers({rows, cols})},
          {"transposed", small_integers({cols, rows}).T()},
          {"sliced", small_integers({rows + 1, (2 * cols) + 1})(slice(1, _), slice(1, _, 2))},
          {"reversed", ga::flip(small_integers({rows, cols}))},
          {"broadcast", ga::broadcast_to(small_integers(cols), {rows, cols})}};
}

}  // namespace support
