#pragma once

#include <gpuarray/support/config.hpp>

// A word of pinned memory that many device threads race for, and that the host polls.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// Only one caller finds `*word` at `from`, and sets it to `to`.
template <class Word>
GPUARRAY_DEVICE bool claim(Word* word, Word from, Word to) {
  return *static_cast<volatile Word*>(word) == from && atomicCAS(word, from, to) == from;
}

#ifdef __CUDACC__
/// A host that sees `value` also sees this thread's earlier writes.
GPUARRAY_DEVICE void publish(int* word, int value) {
  __threadfence_system();
  *static_cast<volatile int*>(word) = value;
}
#else
void publish(int* word, int value);  // only kernels call it
#endif

}  // namespace GPUARRAY_NAMESPACE::detail::backend
