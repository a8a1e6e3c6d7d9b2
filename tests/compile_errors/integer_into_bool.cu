// error: astype
#include <gpuarray/core.hpp>

namespace ga = gpuarray;

ga::device_array<bool> misuse(const ga::device_array<int>& a) { return a; }
