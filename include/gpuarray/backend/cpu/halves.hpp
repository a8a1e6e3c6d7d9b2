#pragma once

#include <cstdint>
#include <cstring>

#include <gpuarray/backend/cpu/simd.hpp>
#include <gpuarray/types/half.hpp>

// Converts runs of `half`. Nearly every x86 has instructions for that, several times as fast as
// arithmetic, but a portable build may use them only after asking.
namespace GPUARRAY_NAMESPACE::detail::backend {

#if defined(__x86_64__) && !defined(__NVCC__)

// These spare every program <immintrin.h>, which is slow to compile.
using eight_halves [[gnu::vector_size(16)]] = std::int16_t;
using eight_floats [[gnu::vector_size(32)]] = float;

[[gnu::target("f16c")]] inline void convert_eights(const half* from, float* to, int count) {
#pragma GCC unroll 4
  for (int i = 0; i < count; i += 8) {
    eight_halves narrow;
    std::memcpy(&narrow, from + i, sizeof narrow);
    const eight_floats wide = __builtin_ia32_vcvtph2ps256(narrow);
    std::memcpy(to + i, &wide, sizeof wide);
  }
}

[[gnu::target("f16c")]] inline void convert_eights(const float* from, half* to, int count) {
  constexpr int to_nearest = 0;
#pragma GCC unroll 4
  for (int i = 0; i < count; i += 8) {
    eight_floats wide;
    std::memcpy(&wide, from + i, sizeof wide);
    const eight_halves narrow = __builtin_ia32_vcvtps2ph256(wide, to_nearest);
    std::memcpy(static_cast<void*>(to + i), &narrow, sizeof narrow);
  }
}

#endif

template <class From, class To>
void convert_run(const From* from, To* to, int count) {
  int done = 0;
#if defined(__x86_64__) && !defined(__NVCC__)
  if (__builtin_cpu_supports("avx2")) {  // implies F16C, which older compilers cannot ask for
    done = count / 8 * 8;
    convert_eights(from, to, done);
  }
#endif
  GPUARRAY_SIMD
  for (int i = done; i < count; ++i) to[i] = static_cast<To>(from[i]);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
