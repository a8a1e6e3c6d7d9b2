// ga::launch, Thrust and mdspan.
#include <thrust/device_vector.h>
#include <thrust/fill.h>
#include <thrust/reduce.h>

#include <cstdint>
#include <iterator>
#include <thread>
#include <type_traits>
#include <utility>

#include <gpuarray/interop/interop.hpp>

#include "support/checks.hpp"
#include "support/hold.hpp"
#include "support/on_stream.hpp"

using namespace support;

namespace {

__global__ void scale(float* out, const float* in, float factor) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i] * factor;
}

__global__ void __launch_bounds__(64) report_shape(unsigned* out) {
  const unsigned shape[] = {gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z};
  for (int k = 0; k < 6; ++k) out[k] = shape[k];
}

__global__ void through_shared_memory(float* a, int slot) {
  extern __shared__ float shared[];  // NOLINT(readability-redundant-declaration)
  shared[slot + threadIdx.x] = a[threadIdx.x];
  __syncthreads();
  a[threadIdx.x] = shared[slot + 1 - threadIdx.x];
}

__global__ void copy_matrix(ga::strided_mdspan<float, 2> to,
                            ga::strided_mdspan<const float, 2> from) {
  to(blockIdx.x, threadIdx.x) = from(blockIdx.x, threadIdx.x);
}

// It lets the next kernel start long before it writes.
__global__ void fill_late(float* out, float value) {
  ga::detail::backend::let_next_kernel_start();
  for (const auto start = clock64(); clock64() - start < 200'000;) continue;
  out[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

}  // namespace

TEST_CASE("a recorded product sees weights that a kernel wrote through a bare pointer") {
  const auto x = constant({1, 128}, 1);
  for (const bool by_launch : {true, false}) {
    auto w = constant({128, 128}, 0);
    auto y = ga::zeros<float>({1, 128});
    const ga::graph step([&] {
      if (by_launch) {
        ga::launch(fill_late, 128, 128, w.data(), 2);
      } else {
        fill_late<<<128, 128, 0, ga::current_stream().native()>>>(w.data(), 2);
      }
      y = ga::matmul(x, w);
    });
    step.launch();
    CHECK(holds_only(y, {1, 128}, 256));
  }
}

TEST_CASE("launch passes arrays and views as pointers, and converts numbers") {
  const auto in = counting<float>({2, 256});
  auto out = ga::zeros<float>({2, 256});
  CHECK(is_one_kernel([&] { ga::launch(scale, 2, 128, out(0), in(1), 3); }));
  std::thread([&] { ga::launch(scale, dim3{1}, dim3{256}, out(1), in.data(), 2.0); }).join();
  CHECK(follows(out, {2, 256}, [](int64_t i) { return i < 256 ? 3 * (i + 256) : 2 * (i - 256); }));
  CHECK(throws<ga::value_error>([&] { ga::launch(scale, 1, 2, out, in(_, 0), 1); },
                                {"launch", "argument 2", "(256,)", "not contiguous"}));
}

TEST_CASE("a bad launch shape names its limit") {
  auto out = ga::zeros<unsigned>(6);
  const auto refused = [&](ga::launch_shape shape, std::initializer_list<const char*> phrases) {
    return throws<ga::value_error>([&] { ga::launch(report_shape, shape, out); }, phrases);
  };
  CHECK(refused({0, 1}, {"grid (0, 1, 1)", "from 1 to 2147483647"}));
  CHECK(refused({(1LL << 32) + 1, 1}, {"x = 4294967297"}));
  CHECK(refused({{1, 65536}, 1}, {"y = 65536", "65535"}));
  CHECK(refused({1, -32}, {"block", "x = -32", "1024"}));
  CHECK(refused({1, {1, 1, 65}}, {"z = 65", "64"}));
  CHECK(refused({1, {13, 5}}, {"65 threads", "at most 64"}));
  CHECK(refused({1, 1, 1 << 30}, {"1073741824 bytes of dynamic shared memory"}));
  CHECK(refused({1, 1, -1}, {"-1 bytes"}));
  CHECK(cudaPeekAtLastError() == cudaSuccess);
  ga::launch(report_shape, {2, 3, 4}, {5, 6, 2}, out);
  CHECK(holds(out, 6, {2, 3, 4, 5, 6, 2}));
}

TEST_CASE("a kernel may have all the shared memory of a block") {
  const int64_t most = ga::devices().front().attribute("MaxSharedMemoryPerBlockOptin");
  ga::device_array<float> a{1, 2};
  ga::launch(through_shared_memory, ga::launch_shape{1, 2, most}, a, most / 4 - 2);
  CHECK(holds(a, 2, {2, 1}));
}

TEST_CASE("a graph records launch, and keeps its arguments") {
  auto out = ga::zeros<float>(128);
  const ga::graph step([&] {
    ga::launch(scale, 1, 128, out, ga::full<float>(128, 2), 3);
    ga::launch(scale, 1, 128, out, out, 2);
  });
  CHECK(holds_only(out, 128, 0));
  step.launch();
  CHECK(holds_only(out, 128, 12));
}

TEST_CASE("launch waits for writers, and shares const inputs" * doctest::test_suite("holds")) {
  with_holds([](hold& held) {
    const ga::stream busy;
    const ga::stream free;
    auto input = constant(128, 1);
    auto first = ga::zeros<float>(128);
    auto second = ga::zeros<float>(128);
    held.block(busy);
    on(busy, [&] { ga::launch(scale, 1, 128, first, input, 2); });
    on(free, [&] {
      ga::launch(scale, 1, 128, second, input, 3);
      CHECK(holds_only(second, 128, 3));
      ga::launch(scale, 1, 128, second, first, 5);
    });
    CHECK(held.release());
    CHECK(holds_only(second, 128, 10));
  });
}

TEST_CASE("Thrust runs on the current stream and pool" * doctest::test_suite("holds")) {
  with_holds([](hold& held) {
    constexpr int64_t n = 1 << 16;
    const ga::stream busy;
    const ga::stream other;
    auto a = ga::zeros<float>(n);
    const ga::memory_statistics before = ga::memory_stats();
    held.block(busy);
    on(busy, [&] { a = 1; });
    const std::jthread releaser([&] { held.release(); });
    on(other, [&] {
      CHECK(thrust::reduce(ga::thrust_policy(), ga::begin(a), ga::end(a)) == n);
      thrust::fill(ga::thrust_policy(), ga::begin(a) + 1, ga::end(a), 2.F);
    });
    CHECK(follows(a, n, [](int64_t i) { return i == 0 ? 1 : 2; }));
    CHECK(ga::memory_stats().allocations > before.allocations);
    CHECK(ga::memory_stats().in_use == before.in_use);
  });
}

TEST_CASE("Thrust iterators cover contiguous elements") {
  const auto a = counting<float>({3, 4});
  static_assert(std::is_same_v<decltype(ga::begin(a)), thrust::device_ptr<const float>>);
  static_assert(!std::ranges::range<decltype(a)>);
  CHECK(ga::begin(a(1)).get() == a.data() + 4);
  CHECK(ga::end(a(1)).get() == a.data() + 8);
  CHECK(throws<ga::value_error>([&] { return ga::begin(a.T()); }, {"begin", "not contiguous"}));
  CHECK(throws<ga::value_error>([] { return ga::graph(ga::thrust_policy<>); }, {"thrust_policy"}));
}

TEST_CASE("a Thrust vector can be borrowed") {
  thrust::device_vector<float> vector(10, 1);
  ga::borrow(vector)(slice(5, _)) = 2;
  CHECK(vector[5] == 2);
  CHECK(follows(ga::borrow(std::as_const(vector)), 10, [](int64_t i) { return 1 + i / 5; }));
}

TEST_CASE("an mdspan carries a view's strides into a kernel") {
  const auto from = counting<float>({6, 4});
  auto to = ga::zeros<float>({4, 3});
  ga::launch(copy_matrix, 4, 3, ga::to_mdspan<2>(to), ga::to_mdspan<2>(from(slice(1, _, 2)).T()));
  CHECK(holds(to, {4, 3}, {4, 12, 20, 5, 13, 21, 6, 14, 22, 7, 15, 23}));
  CHECK(ga::to_mdspan<2>(from(newaxis, 0)).extent(1) == 4);
  CHECK(throws<ga::shape_error>([&] { return ga::to_mdspan<1>(to); }, {"(4, 3)", "not 1"}));
  CHECK(throws<ga::value_error>([&] { return ga::to_mdspan<2>(to(slice(_, _, -1))); },
                                {"positive strides", "(-3, 1)"}));
}
