// error: GPUARRAY_FN
// backend: cuda
#include <functional>

#include <gpuarray/core.hpp>

namespace ga = gpuarray;

void misuse(ga::device_array<float>& a) { a = ga::map(std::plus<float>(), a, a); }
