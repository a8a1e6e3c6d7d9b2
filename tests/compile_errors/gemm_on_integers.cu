// error: use matmul for integers
#include <gpuarray/core.hpp>

namespace ga = gpuarray;

void misuse(ga::device_array<int>& a) { ga::gemm(1, a, a, 0, a); }
