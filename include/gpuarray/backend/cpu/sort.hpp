#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include <gpuarray/backend/cpu/lines.hpp>
#include <gpuarray/types/key_order.hpp>

// Sorts contiguous lines.
namespace GPUARRAY_NAMESPACE::detail::backend {

template <class T>
void run_sort(workspace space, const T* from, T* to, lines shape) {
  for_each_line<T>(space, shape, 0, [=](std::int64_t line, T* /*spare*/) {
    const T* const elements = from + line * shape.length;
    T* const first = to + line * shape.length;
    T* const nans = copy_numbers_first(elements, shape.length, first);
    std::sort(first, nans);
    // Only the two zeros could show that this sort is not stable.
    if constexpr (is_floating<T>) {
      std::copy_if(elements, elements + shape.length, std::lower_bound(first, nans, T{0}),
                   [](T x) { return x == 0; });
    }
  });
}

template <class Bits>
void run_argsort(workspace space, const Bits* from, std::int64_t* to, lines shape,
                 key_order<Bits> key) {
  using entry = std::pair<Bits, std::int64_t>;
  for_each_line<entry>(space, shape, shape.length, [=](std::int64_t line, entry* pairs) {
    const std::int64_t at = line * shape.length;
    for (std::int64_t i = 0; i < shape.length; ++i) pairs[i] = {key(from[at + i]), i};
    std::sort(pairs, pairs + shape.length);
    for (std::int64_t i = 0; i < shape.length; ++i) to[at + i] = pairs[i].second;
  });
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
