// Shows how often a part of a formula is computed:
//
//   call_counter counted;
//   const auto u = counted(a + b);
//   y = u * u;
//   CHECK(counted.new_calls() == y.size());
#pragma once

#include <cstdint>
#include <utility>

#include <gpuarray/core.hpp>

#include "support/data.hpp"

namespace support {

// Notes each call, and returns its argument.
struct note_call {
  unsigned* calls;

  template <class T>
  GPUARRAY_FN T operator()(T value) const {
#ifdef __CUDA_ARCH__
    atomicAdd(calls, 1U);
#else
    __atomic_fetch_add(calls, 1U, __ATOMIC_RELAXED);
#endif
    return value;
  }
};

// It must outlive every evaluation of what it counts.
class call_counter {
 public:
  note_call functor() { return {calls_.data()}; }

  // An expression with the values of `e`.
  template <class Operand>
  auto operator()(Operand&& e) {
    return ga::map(functor(), std::forward<Operand>(e));
  }

  // How many elements were computed since this was last asked.
  int64_t new_calls() {
    ga::synchronize();  // The library does not know that the functor writes.
    const int64_t before = std::exchange(seen_, calls_.item());
    return seen_ - before;
  }

 private:
  ga::device_array<unsigned> calls_ = constant<unsigned>(1, 0);
  int64_t seen_ = 0;
};

}  // namespace support
