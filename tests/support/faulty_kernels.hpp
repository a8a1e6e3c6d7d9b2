// One kernel for each tool of compute-sanitizer, with a fault of the kind that it finds.
#pragma once

// racecheck is told to watch this namespace alone.
namespace gpuarray::planted {

template <class T>
__global__ void write_past_the_end(T* a) {
  a[threadIdx.x + 1] = 1;
}

template <class T>
__global__ void read_unwritten(T* a) {
  a[threadIdx.x] += 1;
}

template <class T>
__global__ void omit_the_barrier(T* a) {
  __shared__ T shared[64];
  shared[threadIdx.x] = static_cast<T>(threadIdx.x);
  a[threadIdx.x] = shared[63 - threadIdx.x];
}

template <class T>
__global__ void wait_outside_the_mask(T* a) {
  const unsigned mask = __ballot_sync(~0U, threadIdx.x < 16);
  if (threadIdx.x > 16) return;
  a[threadIdx.x] = 1;
  __syncwarp(mask);
  a[threadIdx.x] += a[0];
}

}  // namespace gpuarray::planted
