// error: as CUDA
// backend: cuda
// flags: -DGPUARRAY_JIT -Wno-unknown-pragmas
#include <gpuarray.hpp>

namespace ga = gpuarray;

void misuse(ga::device_array<float>& a) { a = ga::sort(a); }
