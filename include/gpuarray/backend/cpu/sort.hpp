#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include <gpuarray/backend/workspace.hpp>
#include <gpuarray/shape/lines.hpp>
#include <gpuarray/types/key_order.hpp>

// Both take contiguous lines, and share them among the threads.
namespace GPUARRAY_NAMESPACE::detail::backend {

template <class T>
void run_sort(workspace space, const T* from, T* to, lines shape) {
  if (space.is_dry_run()) return;
  submit(space.on(), [=] {
    parallel_for(shape.outer, shape.size(), [&](std::int64_t begin, std::int64_t end) {
      const auto is_number = [](T x) { return x == x; };
      for (std::int64_t at = begin * shape.length; at < end * shape.length; at += shape.length) {
        const T* const line = from + at;
        T* const nans = std::copy_if(line, line + shape.length, to + at, is_number);
        std::remove_copy_if(line, line + shape.length, nans, is_number);
        std::sort(to + at, nans);
        // Only the two zeros could show that this sort is not stable.
        if constexpr (is_floating<T>) {
          std::copy_if(line, line + shape.length, std::lower_bound(to + at, nans, T{0}),
                       [](T x) { return x == 0; });
        }
      }
    });
  });
}

template <class Bits>
void run_argsort(workspace space, const Bits* from, std::int64_t* to, lines shape,
                 key_order<Bits> key) {
  auto* const pairs = space.take<std::pair<Bits, std::int64_t>>(shape.size());
  if (space.is_dry_run()) return;
  submit(space.on(), [=] {
    parallel_for(shape.outer, shape.size(), [&](std::int64_t begin, std::int64_t end) {
      // A thread uses one line's worth again and again, and leaves the other pages untouched.
      auto* const line = pairs + begin * shape.length;
      for (std::int64_t at = begin * shape.length; at < end * shape.length; at += shape.length) {
        for (std::int64_t i = 0; i < shape.length; ++i) line[i] = {key(from[at + i]), i};
        std::sort(line, line + shape.length);
        for (std::int64_t i = 0; i < shape.length; ++i) to[at + i] = line[i].second;
      }
    });
  });
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
