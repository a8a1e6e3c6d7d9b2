// Compiling is the test, under the flags that PyTorch gives nvcc for an extension. One of them
// compiles for the device each constexpr function that the host calls.
#include <gpuarray.hpp>

namespace ga = gpuarray;

ga::device_array<float> times_weights(const ga::device_array<float>& x) {
  return ga::matmul(x, ga::load<float>("weights.npy"));
}
