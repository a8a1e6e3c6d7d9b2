// error: read-only
#include <gpuarray/core.hpp>

namespace ga = gpuarray;

void misuse() { ga::broadcast_to(ga::zeros<float>(1), 1 << 20) += 2; }
