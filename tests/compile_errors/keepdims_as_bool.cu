// error: as in ga::sum(a, 1, ga::keepdims)
// first
#include <gpuarray/core.hpp>

namespace ga = gpuarray;

auto misuse(const ga::device_array<float>& a) { return ga::sum(a, 1, true); }
