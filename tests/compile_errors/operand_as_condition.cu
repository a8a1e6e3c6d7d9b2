// error: call_item_for_the_value_or_use_any_or_all
#include <gpuarray/core.hpp>

namespace ga = gpuarray;

int misuse(const ga::device_array<float>& a) { return ga::any(a > 0) ? 1 : 0; }
