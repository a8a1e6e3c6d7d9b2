// Kernels of your own on gpuarray's arrays: two compiled by nvcc, and one from a string.
#include <cstdio>
#include <iostream>

#include <gpuarray.hpp>

namespace ga = gpuarray;

__global__ void greet() { printf("Hello from block %u, thread %u\n", blockIdx.x, threadIdx.x); }

__global__ void add(const int* x, const int* y, int* z, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) z[i] = x[i] + y[i];
}

int main() try {
  ga::launch(greet, 1, 2);
  ga::synchronize();  // The greeting appears when the host waits.

  const auto x = ga::arange<int>(4096);
  const auto y = ga::ones<int>(4096);
  auto z = ga::empty<int>(4096);
  ga::launch(add, 32, 128, x, y, z, 4096);  // Arrays become pointers.
  std::cout << "x + y = " << z << '\n';

  const ga::source_module kernels(R"(
    __global__ void doublify(float* a) {
      a[threadIdx.x + 4 * threadIdx.y] *= 2;
    })");
  ga::device_array<float> a{{-1.4181806F, -1.0551018F, -0.00773647F, 1.7427331F},
                            {0.34343663F, -0.28739807F, 0.42590174F, 0.4297826F},
                            {-0.1457469F, 0.20598535F, 0.84063685F, 0.49176353F},
                            {-0.8859098F, -0.43639514F, 1.8323126F, -1.5600418F}};
  kernels.kernel("doublify")(dim3{1}, dim3{4, 4, 1}, a);
  std::cout << "doubled:\n" << a << '\n';
} catch (const ga::error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
