#pragma once

#include <cstdint>
#include <vector>

#include <gpuarray/backend/cpu/atomic.hpp>
#include <gpuarray/backend/cpu/parallel.hpp>
#include <gpuarray/backend/cpu/stream.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// Adds 1 to `counts[bin_of(x)]` for each of `size` samples, unless that bin is negative.
template <class T, class BinOf>
void run_histogram(const queue& on, const T* samples, std::int64_t size, BinOf bin_of,
                   std::uint64_t* counts, std::int64_t bins) {
  submit(on, [=] {
    parallel_for(size, size, [&](std::int64_t begin, std::int64_t end) {
      const auto count_all = [&](const auto& count_in) {
        for (std::int64_t i = begin; i < end; ++i) {
          if (const auto bin = bin_of(samples[i]); bin >= 0) count_in(bin);
        }
      };
      if (bins > min_of(end - begin, tuning::cpu_private_bins)) {
        return count_all([&](std::int64_t bin) { atomic_add(counts + bin, std::uint64_t{1}); });
      }
      std::vector<std::uint64_t> own(bins);
      count_all([&](std::int64_t bin) { ++own[bin]; });
      for (std::int64_t bin = 0; bin < bins; ++bin) atomic_add(counts + bin, own[bin]);
    });
  });
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
