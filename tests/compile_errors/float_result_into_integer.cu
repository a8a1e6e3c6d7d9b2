// error: this would drop values
#include <gpuarray/core.hpp>

namespace ga = gpuarray;

void misuse(ga::device_array<float>& x, ga::device_array<int>& k) {
  const auto split = [] GPUARRAY_FN(float v) { return ga::results(v, v / 2); };
  ga::tie(x, k).assign(ga::map(split, x));
}
