// error: needs one right side for each output
#include <gpuarray/core.hpp>

namespace ga = gpuarray;

void misuse(ga::device_array<float>& x, ga::device_array<float>& y, ga::device_array<float>& z) {
  const auto split = [] GPUARRAY_FN(float v) { return ga::results(v, v + 1); };
  ga::tie(x, y, z).assign(ga::map(split, x));
}
