#pragma once

#include <type_traits>

#include <gpuarray/array/device_view.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// The elements of an argument that was passed as `E&&`, if a plain pointer may name them.
template <class E>
const region& lendable(const std::remove_reference_t<E>& e) {
  static_assert(in_memory<E>, "gpuarray: an expression has no elements to point to; eval() it");
  static_assert(std::is_lvalue_reference_v<E> || is_view<std::remove_cvref_t<E>>,
                "gpuarray: this array would die before its elements are used; give it a name");
  return region_of(e);
}

/// A pointer for work that the caller gives the current stream next. That stream is ordered after
/// earlier uses, and a graph being recorded keeps the memory.
template <in_memory E>
auto* lend(const char* name, E& e) {
  const operation work(name, e.shape(), {{&region_of(e), writable<E>}});
  return e.data();
}

}  // namespace GPUARRAY_NAMESPACE::detail
