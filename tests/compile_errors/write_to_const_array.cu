// error: read-only
#include <gpuarray/core.hpp>

namespace ga = gpuarray;

void misuse(const ga::device_array<float>& a) { a(0) = 1; }
