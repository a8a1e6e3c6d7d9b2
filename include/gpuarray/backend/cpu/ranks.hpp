#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include <gpuarray/backend/cpu/lines.hpp>
#include <gpuarray/plan/ranks.hpp>
#include <gpuarray/types/key_order.hpp>

// Finds elements by their rank in contiguous lines.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// The first `k` of each line in the stable `order`, and their indices.
template <class Bits>
void run_top_k(workspace space, const Bits* from, Bits* values, std::int64_t* indices, lines shape,
               std::int64_t k, key_order<Bits> order) {
  using entry = std::pair<Bits, std::int64_t>;
  const std::int64_t room = min_of(shape.length, 2 * k);
  for_each_line<entry>(space, shape, room, [=](std::int64_t line, entry* best) {
    const Bits* const elements = from + line * shape.length;
    std::int64_t i = 0;
    for (; i < room; ++i) best[i] = {order(elements[i]), i};
    // Each round keeps the best k, and fills the room with later elements that beat one of them.
    for (std::int64_t filled = room; filled > k;) {
      std::nth_element(best, best + k - 1, best + filled);
      const Bits worst = best[k - 1].first;
      for (filled = k; filled < room && i < shape.length; ++i) {
        if (const Bits key = order(elements[i]); key < worst) best[filled++] = {key, i};
      }
    }
    std::sort(best, best + k);
    for (std::int64_t j = 0; j < k; ++j) {
      indices[line * k + j] = best[j].second;
      values[line * k + j] = elements[best[j].second];
    }
  });
}

template <class T>
void run_partition(workspace space, const T* from, T* to, lines shape, std::int64_t rank) {
  for_each_line<T>(space, shape, 0, [=](std::int64_t line, T* /*spare*/) {
    T* const first = to + line * shape.length;
    T* const nans = copy_numbers_first(from + line * shape.length, shape.length, first);
    if (first + rank < nans) std::nth_element(first, first + rank, nans);
  });
}

/// Whether `run_brackets` beats a sort.
template <class Bits>
bool prefers_brackets(lines shape, std::int64_t fractions) {
  return fractions <= few_fractions::most && shape.length >= tuning::cpu_rank_least_length;
}

/// Writes a bracket for each fraction of the first line, then of the second, and so on.
template <class Bits>
void run_brackets(workspace space, const Bits* from, bracket* to, lines shape,
                  const few_fractions& fractions, key_order<Bits> order) {
  for_each_line<Bits>(space, shape, shape.length, [=](std::int64_t line, Bits* keys) {
    std::int64_t numbers = 0;
    for (std::int64_t i = 0; i < shape.length; ++i) {
      keys[numbers] = order(from[line * shape.length + i]);
      numbers += keys[numbers] <= order.last_number() ? 1 : 0;
    }
    Bits* const end = keys + numbers;
    for (int f = 0; f < fractions.count; ++f) {
      bracket& found = to[line * fractions.count + f];
      found = {0, 0, numbers};
      if (numbers == 0) continue;
      Bits* const lower =
          keys + static_cast<std::int64_t>(quantile_place(fractions.values[f], numbers));
      std::nth_element(keys, lower, end);
      found.lower = *lower;
      if (lower + 1 < end) found.upper = *std::min_element(lower + 1, end);
    }
  });
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
