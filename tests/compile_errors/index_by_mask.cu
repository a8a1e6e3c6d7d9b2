// error: extract_or_where_for_a_mask
#include <gpuarray/core.hpp>

namespace ga = gpuarray;

void misuse(ga::device_array<float>& a) { a[a < 0] = 0; }
