// error: ga::extract or ga::where for a mask
// first
#include <gpuarray/core.hpp>

namespace ga = gpuarray;

void misuse(ga::device_array<float>& a) { a[a < 0] = 0; }
