#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cuda_runtime.h>

#include <cstddef>
#include <stdexcept>

#include "../algorithm_baselines.hpp"

namespace baseline {
namespace {

std::size_t needed = 0;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// Only the first call of a size allocates.
template <class Call>
void run(Call call) {
  static void* scratch = nullptr;
  static std::size_t held = 0;
  check(call(nullptr, needed));
  if (needed > held) {
    check(cudaFree(scratch));
    check(cudaMalloc(&scratch, held = needed));
  }
  check(call(scratch, needed));
}

}  // namespace

void sort(float* out, const float* a, int n) {
  run([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, a, out, n);
  });
}

void cumsum(float* out, const float* a, int n) {
  run([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, a, out, n);
  });
}

int extract(float* out, const bool* mask, const float* a, int n) {
  static int* count = nullptr;
  if (count == nullptr) check(cudaMallocHost(&count, sizeof(int)));
  run([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::Sum(scratch, bytes, mask, count, n);
  });
  check(cudaStreamSynchronize(nullptr));
  const int kept = *count;
  run([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceSelect::Flagged(scratch, bytes, a, mask, out, count, n);
  });
  return kept;
}

void histogram(unsigned* counts, int bins, const float* a, int n) {
  run([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, a, counts, bins + 1, 0.0F, 1.0F, n);
  });
}

std::int64_t last_scratch_bytes() { return static_cast<std::int64_t>(needed); }

}  // namespace baseline
