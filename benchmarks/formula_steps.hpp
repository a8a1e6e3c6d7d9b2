#pragma once

// What the hand-written steps and the loops that run them agree on.
#include <type_traits>

// Arrays that are indexed in a loop stay in registers only if it is unrolled.
#ifdef __CUDACC__
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED _Pragma("GCC unroll 128")
#endif

namespace baseline {

template <int Inputs, int Outputs>
struct arity {
  static constexpr int inputs = Inputs;
  static constexpr int outputs = Outputs;
};

/// The arrays of one `Step`. No output overlaps anything else.
template <class T, class Step>
struct addresses {
  T* out[Step::outputs];
  const T* in[Step::inputs];
};

/// Halves are computed in `float`.
template <class T>
using computed_t = std::conditional_t<sizeof(T) == 2, float, T>;

}  // namespace baseline
