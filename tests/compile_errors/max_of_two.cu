// error: write ga::maximum(x, y)
// first
#include <gpuarray/core.hpp>

namespace ga = gpuarray;

auto misuse(const ga::device_array<float>& a) { return ga::max(a, a + 1); }
