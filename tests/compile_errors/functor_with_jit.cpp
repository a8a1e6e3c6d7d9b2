// error: as CUDA
// backend: cuda
// flags: -DGPUARRAY_JIT -Wno-unknown-pragmas
#include <gpuarray/core.hpp>

namespace ga = gpuarray;

struct twice {
  GPUARRAY_FN float operator()(float x) const { return 2 * x; }
};

void misuse(ga::device_array<float>& a) { a = ga::map(twice{}, a); }
