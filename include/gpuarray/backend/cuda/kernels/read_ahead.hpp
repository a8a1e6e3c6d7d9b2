#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/kernels/grid.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// A stencil of one array loads each element several times, and so has too few distinct bytes in
/// flight to keep memory busy. Each block therefore brings into the L2 cache what a later one will
/// read. That takes one instruction from compute capability 9.0 on, and is left out before.
struct read_ahead {
  static constexpr int line_bytes = 64;
  static constexpr int fraction_bits = 16;

  const char* first;
  std::uint32_t lines;
  std::uint32_t lines_per_block;  // in fixed point

  GPUARRAY_DEVICE void start() const {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    if (lines == 0 || threadIdx.x > 0) return;
    const auto begin_of = [&](std::uint64_t block) {
      return static_cast<std::uint32_t>(block * lines_per_block >> fraction_bits);
    };
    const std::uint32_t begin = begin_of(blockIdx.x);
    const std::uint32_t end = begin_of(blockIdx.x + 1);
    if (begin == end || end > lines) return;
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;"
                 :
                 : "l"(first + std::int64_t{begin} * line_bytes), "r"((end - begin) * line_bytes));
#endif
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail::backend
