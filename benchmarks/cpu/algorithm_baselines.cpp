#include <algorithm>
#include <numeric>

#include "../algorithm_baselines.hpp"

namespace baseline {

void sort(float* out, const float* a, int n) { std::sort(out, std::copy_n(a, n, out)); }

void cumsum(float* out, const float* a, int n) { std::partial_sum(a, a + n, out); }

int extract(float* out, const bool* mask, const float* a, int n) {
  const auto kept = static_cast<int>(std::count(mask, mask + n, true));
  std::copy_if(a, a + n, out, [&](const float& x) { return mask[&x - a]; });
  return kept;
}

void histogram(unsigned* counts, int bins, const float* a, int n) {
  std::fill_n(counts, bins, 0);
  for (int i = 0; i < n; ++i) {
    if (a[i] >= 0 && a[i] < 1) ++counts[static_cast<int>(a[i] * static_cast<float>(bins))];
  }
}

std::int64_t last_scratch_bytes() { return 0; }

}  // namespace baseline
