#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/types/element.hpp>

// The instructions of compute capability 8.0 for products of 16-bit floats. A warp holds each
// matrix in pairs of neighbouring columns: lane `4 r + c` has pair `c` of row `r` of each 8 × 8
// square. A matrix of 16 × 16 lists its squares down and then across.
namespace GPUARRAY_NAMESPACE::detail::backend::tensor {

using pair = std::uint32_t;

template <class T>
GPUARRAY_DEVICE pair pair_of(float first, float second) {
  pair both = 0;
  if constexpr (std::is_same_v<T, bfloat16>) {
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(second), "f"(first));
  } else {
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(second), "f"(first));
  }
  return both;
}

/// `sums += a bᵀ`, where `a` is 16 × 16, and `b` is two squares side by side.
template <class T>
GPUARRAY_DEVICE void add_product(float (&sums)[4], const pair (&a)[4], pair left, pair right) {
#define GPUARRAY_MMA(type)                                                   \
  asm("mma.sync.aligned.m16n8k16.row.col.f32." type "." type                 \
      ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])           \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(left), "r"(right))
  if constexpr (std::is_same_v<T, bfloat16>) {
    GPUARRAY_MMA("bf16");
  } else {
    GPUARRAY_MMA("f16");
  }
#undef GPUARRAY_MMA
}

GPUARRAY_DEVICE pair transposed(pair square) {
  asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(square));
  return square;
}

/// Loads four squares from shared memory. Lane `8 s + r` gives the address of row `r` of square
/// `s`.
template <bool Transposes>
GPUARRAY_DEVICE void load_squares(pair (&squares)[4], unsigned row) {
#define GPUARRAY_LDMATRIX(option)                                                           \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" option ".shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(squares[0]), "=r"(squares[1]), "=r"(squares[2]), "=r"(squares[3])     \
               : "r"(row)                                                                   \
               : "memory")
  if constexpr (Transposes) {
    GPUARRAY_LDMATRIX(".trans");
  } else {
    GPUARRAY_LDMATRIX("");
  }
#undef GPUARRAY_LDMATRIX
}

/// Starts to copy 16 bytes to shared memory, or else to write zeros there.
template <class T>
GPUARRAY_DEVICE void start_copy(unsigned to, const T* from, bool exists) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
               :
               : "r"(to), "l"(__cvta_generic_to_global(from)), "r"(exists ? 16 : 0)
               : "memory");
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend::tensor
