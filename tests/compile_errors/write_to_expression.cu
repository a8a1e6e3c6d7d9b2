// error: make the variable an array
// first
#include <gpuarray/core.hpp>

namespace ga = gpuarray;

void misuse(const ga::device_array<float>& a) {
  auto h = ga::matmul(a, a);
  h = ga::relu(h);
}
