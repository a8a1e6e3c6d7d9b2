// One fault for each tool of compute-sanitizer. tests/sanitize.sh runs them and wants each
// reported, which shows that its options have not blinded the tool.
#include <gpuarray/interop/launch.hpp>

#include "support/checks.hpp"

namespace {

__global__ void write_past_the_end(int* a) { a[threadIdx.x + 1] = 1; }

__global__ void read_unwritten(int* a) { a[threadIdx.x] += 1; }

// racecheck takes only kernels with the library's name in theirs.
__global__ void gpuarray_omits_the_barrier(int* a) {
  __shared__ int shared[64];
  shared[threadIdx.x] = static_cast<int>(threadIdx.x);
  a[threadIdx.x] = shared[63 - threadIdx.x];
}

__global__ void wait_outside_the_mask(int* a) {
  const unsigned mask = __ballot_sync(~0U, static_cast<int>(threadIdx.x < 16));
  if (threadIdx.x > 16) return;
  a[threadIdx.x] = 1;
  __syncwarp(mask);
  a[threadIdx.x] += a[0];
}

void run(void (*kernel)(int*)) {
  auto a = ga::empty<int>(64);
  ga::launch(kernel, 1, 64, a);
  ga::synchronize();
}

}  // namespace

TEST_CASE("a planted fault for memcheck (run by tests/sanitize.sh)" * doctest::skip()) {
  run(write_past_the_end);
}

TEST_CASE("a planted fault for initcheck (run by tests/sanitize.sh)" * doctest::skip()) {
  run(read_unwritten);
}

TEST_CASE("a planted fault for racecheck (run by tests/sanitize.sh)" * doctest::skip()) {
  run(gpuarray_omits_the_barrier);
}

TEST_CASE("a planted fault for synccheck (run by tests/sanitize.sh)" * doctest::skip()) {
  run(wait_outside_the_mask);
}
