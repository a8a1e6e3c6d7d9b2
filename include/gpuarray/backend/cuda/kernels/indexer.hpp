#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/backend/cuda/kernels/built_ins.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// Divides numbers below 2^31 by a multiplication and a shift.
struct divider {
  std::uint32_t divisor;
  std::uint32_t multiplier;
  std::uint32_t shift;

  /// Leaves the quotient in `number` and returns the remainder.
  GPUARRAY_DEVICE std::uint32_t divide(std::uint32_t& number) const {
    const std::uint32_t quotient = (__umulhi(number, multiplier) + number) >> shift;
    const std::uint32_t remainder = number - quotient * divisor;
    number = quotient;
    return remainder;
  }
};

/// A pack's first column. Its element j exists if j < count.
struct pack_start {
  std::uint32_t col;
  int count;
};

/// How a row is cut into packs, each of which one thread takes. The elements of a pack lie `gap`
/// apart, and `gap` neighbouring packs interleave, so that loads of single elements coalesce.
struct packing {
  int cols;
  int width;
  int gap_shift;
  int lead = 0;  // the packs start this many columns before the row, which is less than a gap

  [[nodiscard]] GPUARRAY_FN int gap() const { return 1 << gap_shift; }

  [[nodiscard]] GPUARRAY_DEVICE std::uint32_t first_col(std::uint32_t pack) const {
    const std::uint32_t low = pack & (gap() - 1);
    return (pack - low) * width + low;
  }

  /// How many elements lie at `col`, `col + gap` and so on before `end`. It may be negative.
  [[nodiscard]] GPUARRAY_DEVICE int count_from(std::uint32_t col, int end) const {
    return (static_cast<int>(end - 1 - col) >> gap_shift) + 1;
  }

  /// Only kernels that ask for it pay for a lead.
  template <bool MayLead>
  [[nodiscard]] GPUARRAY_DEVICE pack_start start_of(std::uint32_t pack) const {
    const std::uint32_t col = first_col(pack) - (MayLead ? lead : 0);
    if (!MayLead || static_cast<int>(col) >= 0) return {col, count_from(col, cols)};
    return {col + gap(), built_in::min(count_from(col + gap(), cols), width - 1)};
  }
};

/// Where a pack lies in each of N operands. Offsets are unsigned only so that they may wrap.
template <int N, class Offset>
struct place {
  Offset offsets[N];
  std::uint32_t index;  // of the first element, counting through the whole nest
  int count;            // element j of the pack exists if j < count

  GPUARRAY_DEVICE void move(std::uint32_t steps, const Offset (&strides)[N]) {
#pragma unroll
    for (int k = 0; k < N; ++k) offsets[k] += steps * strides[k];
  }
};

/// Calls `use(at)`, compiled twice: once free of tests, for a pack that has all V elements.
template <int V, class Place, class Use>
GPUARRAY_DEVICE void favouring_full_packs(Place at, const Use& use) {
  if (at.count >= V) {
    at.count = V;
    use(at);
  } else if (at.count > 0) {
    use(at);
  }
}

/// A loop nest as a kernel sees it: a flat sequence of packs.
template <int N, class Offset = std::uint32_t>
struct indexer {
  std::uint32_t packs;
  packing row;
  int rank;
  divider extents[max_rank - 1];  // the first counts packs; the outermost needs none
  Offset strides[max_rank][N];

  /// Adds to `at` the place of a pack, which may lie past the end. The default is spelled out,
  /// since NVRTC would load `{}` from memory.
  template <bool MayLead = false>
  [[nodiscard]] GPUARRAY_DEVICE place<N, Offset> locate(
      std::uint32_t pack, place<N, Offset> at = place<N, Offset>()) const {
    const bool exists = pack < packs;
    at.index = 0;
    if (rank > 1) {
      std::uint32_t rest = pack;
      pack = extents[0].divide(rest);
      at.index = rest * row.cols;
#pragma unroll 1
      for (int axis = 1; axis < rank - 1; ++axis)
        at.move(extents[axis].divide(rest), strides[axis]);
      at.move(rest, strides[rank - 1]);
    }
    const pack_start start = row.start_of<MayLead>(pack);
    at.move(start.col, strides[0]);
    at.index += start.col;
    at.count = exists ? start.count : 0;
    return at;
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail::backend
