#pragma once

#include <cstdint>

#include <gpuarray/support/config.hpp>

// The random bits behind every distribution.
namespace GPUARRAY_NAMESPACE::detail {

/// 128 bits: a counter, or the random bits that it gives.
struct philox_block {
  std::uint32_t words[4];
};

/// Philox4x32-10, from Salmon et al., "Parallel random numbers: as easy as 1, 2, 3".
GPUARRAY_FN inline philox_block philox(philox_block state, std::uint64_t key) {
  const auto low = [](std::uint64_t bits) { return static_cast<std::uint32_t>(bits); };
  std::uint32_t key_0 = low(key);
  std::uint32_t key_1 = low(key >> 32);
  for (int round = 0; round < 10; ++round, key_0 += 0x9e3779b9U, key_1 += 0xbb67ae85U) {
    const std::uint64_t first = std::uint64_t{0xd2511f53U} * state.words[0];
    const std::uint64_t second = std::uint64_t{0xcd9e8d57U} * state.words[2];
    state = {{low(second >> 32) ^ state.words[1] ^ key_0, low(second),
              low(first >> 32) ^ state.words[3] ^ key_1, low(first)}};
  }
  return state;
}

/// The sequence of one seed, from some position on.
struct philox_sequence {
  std::uint64_t seed;
  std::uint64_t position;

  GPUARRAY_FN philox_block operator[](std::uint64_t ahead) const {
    const std::uint64_t counter = position + ahead;
    return philox(
        {{static_cast<std::uint32_t>(counter), static_cast<std::uint32_t>(counter >> 32)}}, seed);
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
