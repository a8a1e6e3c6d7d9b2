#pragma once

#include <gpuarray/functors/sparse/index_list.hpp>
#include <gpuarray/ops/algorithm.hpp>

namespace GPUARRAY_NAMESPACE::detail::csr {

inline index_list indices_in(const region& list) { return {list.data(), list.itemsize == 8}; }

template <class Index>
device_array<Index> indices_as(const char* name, const region& from) {
  device_array<Index> to(uninitialized{name}, from.shape);
  for_each_position(name, from.shape, {writing(region_of(to)), reading(from)},
                    copy_indices{indices_in(from), indices_in(region_of(to))});
  return to;
}

/// `from` is contiguous, and the places are known to lie in it.
template <class T>
device_array<T> gathered(const char* name, const region& from, const region& places) {
  using bits = bits_t<T>;
  device_array<T> to(uninitialized{name}, places.shape);
  for_each_position(name, places.shape, {writing(region_of(to)), reading(from), reading(places)},
                    gather<bits>{first_element<const bits>(from), indices_in(places),
                                 first_element<bits>(region_of(to))});
  return to;
}

}  // namespace GPUARRAY_NAMESPACE::detail::csr
