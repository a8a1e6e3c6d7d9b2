// error: as in ga::zeros<float>({2, 3})
// first
#include <gpuarray/core.hpp>

namespace ga = gpuarray;

auto misuse() { return ga::zeros({2, 3}); }
