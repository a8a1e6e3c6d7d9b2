#pragma once

#include <cstdint>

#include <gpuarray/types/element.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

template <class T, class Change>
void atomic_update(T* target, const Change& change) {
  T seen;
  __atomic_load(target, &seen, __ATOMIC_RELAXED);
  T wanted = change(seen);
  while (!__atomic_compare_exchange(target, &seen, &wanted, true, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED)) {
    wanted = change(seen);
  }
}

/// For bools, floating types and unsigned integers, which serve the signed ones too.
template <class T>
void atomic_add(T* target, T value) {
  atomic_update(target, [&](T seen) { return convert<T>(seen + value); });
}

inline void atomic_max(std::int64_t* target, std::int64_t value) {
  atomic_update(target, [&](std::int64_t seen) { return seen > value ? seen : value; });
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
