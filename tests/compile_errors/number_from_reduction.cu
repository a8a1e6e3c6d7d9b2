// error: call_item_for_a_number
// first
#include <gpuarray/core.hpp>

namespace ga = gpuarray;

float misuse(const ga::device_array<float>& a) { return ga::sum(a); }
