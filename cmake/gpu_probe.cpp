// Prints the first GPU's architecture, such as 90, or fails with the reason why none is usable.
#include <cuda_runtime_api.h>

#include <cstdio>

int main() {
  if (CUDART_VERSION < 12020) {
    std::fputs("the CUDA toolkit is older than 12.2", stdout);
    return 1;
  }
  cudaDeviceProp device{};
  if (const cudaError_t status = cudaGetDeviceProperties(&device, 0); status != cudaSuccess) {
    std::printf("there is no usable GPU (%s)", cudaGetErrorString(status));
    return 1;
  }
  std::printf("%d%d", device.major, device.minor);
}
