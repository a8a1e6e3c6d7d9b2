#pragma once

#include <gpuarray/support/config.hpp>

// A word that many threads race for, and that another polls.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// Only one caller finds `*word` at `from`, and sets it to `to`.
template <class Word>
bool claim(Word* word, Word from, Word to) {
  return __atomic_compare_exchange_n(word, &from, to, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

/// A thread that sees `value` also sees this thread's earlier writes.
template <class Word>
void publish(Word* word, Word value) {
  __atomic_store_n(word, value, __ATOMIC_RELEASE);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
