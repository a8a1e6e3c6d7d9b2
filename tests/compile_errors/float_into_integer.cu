// error: astype
#include <gpuarray/core.hpp>

namespace ga = gpuarray;

void misuse(ga::device_array<int>& a) { a = a * 0.5; }
