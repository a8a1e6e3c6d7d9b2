#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/kernels/pack.hpp>
#include <gpuarray/backend/cuda/kernels/shared_copy.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// Some rows or columns of a plane of pairs, or some steps through one.
struct interval {
  int first;
  int end;

  [[nodiscard]] GPUARRAY_DEVICE int size() const { return end - first; }

  /// At most `length` from `start` on.
  [[nodiscard]] GPUARRAY_DEVICE interval part(int start, int length) const {
    return {start, built_in::min(start + length, end)};
  }
};

/// What a block holds of one input in shared memory: a dense line along the rows or the columns of
/// its pairs, for each of a few steps. Distances within it count bytes.
struct panel {
  const char* data;
  std::int64_t stride;
  std::int64_t step_stride;
  bool along_cols;
  bool is_borrowed;  // from an earlier input with the same elements
  int length;
  int neighbours_shift;  // so many neighbouring threads copy neighbouring steps
  int sweep_shift;       // and the block so much of a line at a time
  int start;
  int pitch;  // 0 if all steps are the same
  int next_step;
  int next_round;

  /// A line that ends early repeats its last element, so formulas see only values that exist.
  template <class Bits>
  GPUARRAY_DEVICE void fill(char* shared, std::uint64_t offset, interval line,
                            interval steps) const {
    const int thread = static_cast<int>(threadIdx.x);
    const int low = (1 << neighbours_shift) - 1;
    const int first_step = (thread >> sweep_shift & ~low) | (thread & low);
    const int sweep_steps = static_cast<int>(blockDim.x) >> sweep_shift;
    const int count = pitch == 0 ? 1 : steps.size();
    const Bits* const corner = reinterpret_cast<const Bits*>(data) +
                               static_cast<std::int64_t>(offset) + line.first * stride +
                               (steps.first + first_step) * step_stride;
    const int sweep_bytes = sweep_steps * pitch;
    Bits* const line_start = reinterpret_cast<Bits*>(shared + (start + first_step * pitch));
#pragma unroll 1
    for (int at = thread >> neighbours_shift & ((1 << sweep_shift) - 1); at < length;
         at += 1 << sweep_shift) {
      const Bits* from = corner + built_in::min(at, line.size() - 1) * stride;
      char* to = reinterpret_cast<char*>(line_start + at);
#pragma unroll 1
      for (int step = first_step; step < count; step += sweep_steps) {
        start_copy(reinterpret_cast<Bits*>(to), from);
        from += sweep_steps * step_stride;
        to += sweep_bytes;
      }
    }
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail::backend
