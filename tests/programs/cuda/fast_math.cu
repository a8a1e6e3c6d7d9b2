// Compiled with --use_fast_math, under which CUDA's powf gives NaN for a negative base.
#include <vector>

#include <gpuarray/core.hpp>

namespace ga = gpuarray;

int main() {
  const ga::device_array<float> bases{-2, 0, -1};
  const ga::device_array<float> exponents{3, 0, 4};
  return ga::pow(bases, exponents).to_host() == std::vector<float>{-8, 1, 1} ? 0 : 1;
}
