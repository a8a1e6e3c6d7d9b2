// error: need integers
#include <gpuarray/core.hpp>

namespace ga = gpuarray;

void misuse(ga::device_array<float>& a) { a = a & a; }
