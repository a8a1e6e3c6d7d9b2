// error: as in ga::concatenate({x, y}, axis)
// first
#include <gpuarray/ops/rearranging/join.hpp>

namespace ga = gpuarray;

auto misuse(const ga::device_array<float>& a) { return ga::concatenate(a, a); }
