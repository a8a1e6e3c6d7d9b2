#pragma once

#include <algorithm>
#include <cstdint>

#include <gpuarray/backend/workspace.hpp>
#include <gpuarray/shape/lines.hpp>

// What sorting and selection do with contiguous lines, which the threads share.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// Calls `run(line, spare)` for each line. A thread uses the same `room` spare items for all of its
/// lines, and leaves the other pages untouched.
template <class Spare, class Run>
void for_each_line(workspace space, lines shape, std::int64_t room, Run run) {
  auto* const spare = space.take<Spare>(shape.outer * room);
  if (space.is_dry_run()) return;
  submit(space.on(), [=] {
    parallel_for(shape.outer, shape.size(), [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t line = begin; line < end; ++line) run(line, spare + begin * room);
    });
  });
}

/// Copies a line in order, but with its NaNs last, and gives the place where those begin.
template <class T>
T* copy_numbers_first(const T* from, std::int64_t length, T* to) {
  const auto is_number = [](T x) { return x == x; };
  T* const nans = std::copy_if(from, from + length, to, is_number);
  std::remove_copy_if(from, from + length, nans, is_number);
  return nans;
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
