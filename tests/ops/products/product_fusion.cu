// Epilogues, and products on streams, on threads and in graphs.
#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <thread>
#include <vector>

#include <gpuarray/core.hpp>

#include "support/allocation_failure.hpp"
#include "support/checks.hpp"
#include "support/on_threads.hpp"

using namespace support;

namespace {

using floats = ga::device_array<float>;

double relu(double x) { return std::max(x, 0.0); }
double gelu(double x) {
  return x / 2 * (1 + std::tanh(std::sqrt(2 / std::acos(-1.0)) * (x + 0.044715 * x * x * x)));
}

// x @ w + b, from multiples of 1/4, so that only the last rounding is inexact.
template <class T>
struct layer {
  static double value(int64_t i) { return std::round(2 * noise(i)) / 4; }

  int64_t rows;
  int64_t depth;
  int64_t cols;
  ga::device_array<T> x = tabulate<T>({rows, depth}, value);
  ga::device_array<T> w = tabulate<T>({depth, cols}, value);
  ga::device_array<T> b = tabulate<T>(cols, value);
  ga::device_array<T> y = ga::empty<T>({rows, cols});

  // `y` is finish(element of x @ w, element of b).
  template <class Finish>
  [[nodiscard]] verdict gives(Finish finish, tolerance allowed = {}) const {
    const auto expected = [&](int64_t i) {
      double sum = 0;
      for (int64_t k = 0; k < depth; ++k) {
        sum += value(i / cols * depth + k) * value(k * cols + i % cols);
      }
      return element_from<T>(finish(sum, value(i % cols)));
    };
    return follows(y, {rows, cols}, expected, allowed);
  }
};

template <class T>
void check_epilogues(layer<T> l, tolerance for_gelu) {
  INFO(l.rows, " x ", l.depth, " x ", l.cols);
  CHECK(is_one_kernel([&] { l.y = ga::matmul(l.x, l.w) + l.b; }));
  CHECK(l.gives([](double p, double b) { return p + b; }));
  CHECK(is_one_kernel([&] { l.y = ga::relu(l.b + ga::matmul(l.x, l.w)); }));
  CHECK(l.gives([](double p, double b) { return relu(p + b); }));
  // cuBLAS's own GELU is too coarse for float.
  const auto with_gelu = ga::profile([&] { l.y = ga::gelu(ga::matmul(l.x, l.w) + l.b); });
  CHECK(with_gelu.launches() <= (sizeof(T) == 2 ? 1 : 2));
  CHECK(with_gelu.temporary_bytes() == 0);
  CHECK(l.gives([](double p, double b) { return gelu(p + b); }, for_gelu));
}

}  // namespace

TEST_CASE("a bias and an activation cost no memory and hardly a launch, at any size") {
  check_epilogues<float>({7, 33, 10}, {1e-5, 1e-5});
  check_epilogues<float>({200, 136, 120}, {1e-5, 1e-5});
  check_epilogues<float>({1, 4200, 520}, {1e-5, 1e-5});
  check_epilogues<ga::bfloat16>({7, 33, 10}, {0x1p-7, 1e-3});
  check_epilogues<ga::bfloat16>({200, 136, 120}, {0x1p-7, 1e-3});
}

TEST_CASE("double products take an epilogue too") {
  layer<double> l{200, 136, 120};
  l.y = ga::gelu(ga::matmul(l.x, l.w) + l.b);
  CHECK(l.gives([](double p, double b) { return gelu(p + b); }, {1e-12, 1e-12}));
}

TEST_CASE("fused and unfused forms agree") {
  for (layer<float> l : {layer<float>{7, 33, 10}, layer<float>{200, 136, 120}}) {
    l.x(0, 0) = not_a_number;
    CHECK(is_one_kernel([&] { l.y = ga::relu(ga::matmul(l.x, l.w)); }));
    const floats product = ga::matmul(l.x, l.w);
    CHECK(holds(l.y, l.y.shape(), ga::relu(product).to_host()));
  }
}

TEST_CASE("adding a product to an array is one launch") {
  layer<float> l{200, 136, 120};
  l.y.assign(l.b);
  CHECK(is_one_kernel([&] { l.y += ga::matmul(l.x, l.w); }));
  CHECK(l.gives([](double p, double b) { return p + b; }));
}

TEST_CASE("a large product takes a bias beside a residual, a scale and maximum") {
  layer<float> l{200, 136, 120};
  const floats residual = ga::broadcast_to(4 * l.b, l.y.shape());
  l.y = residual;
  const auto with_both = ga::profile([&] { l.y += ga::matmul(l.x, l.w) + l.b; });
  CHECK(with_both.launches() == (ga::detail::backend::has_blas<float> ? 1 : 2));
  CHECK(l.gives([](double p, double b) { return p + 5 * b; }));
  l.y = ga::relu(l.b + (ga::matmul(l.x, l.w) - residual) / 2);
  CHECK(l.gives([](double p, double b) { return relu(p / 2 - b); }));
  l.y = (ga::matmul(l.x, l.w) + l.b) * 2 + residual;
  CHECK(l.gives([](double p, double b) { return 2 * p + 6 * b; }));

  for (const float least : {0.0F, 1.0F}) {
    const auto report = ga::profile([&] { l.y = ga::maximum(ga::matmul(l.x, l.w) + l.b, least); });
    CHECK(report.launches() == (least == 0 ? 1 : 2));
    CHECK(l.gives([&](double p, double b) { return std::max<double>(p + b, least); }));
  }
}

TEST_CASE("a product of 16 bits writes floats, with a bias of either type") {
  const layer<ga::bfloat16> narrow{200, 136, 120};
  layer<float> l{200, 136, 120};
  CHECK(is_one_kernel([&] { l.y = ga::relu(ga::matmul(narrow.x, narrow.w) + l.b); }));
  CHECK(l.gives([](double p, double b) { return relu(p + b); }));
  const auto report = ga::profile([&] { l.y = 3 * ga::matmul(narrow.x, narrow.w) + narrow.b; });
  CHECK(report.temporary_bytes() == l.b.nbytes());
  CHECK(l.gives([](double p, double b) { return 3 * p + b; }));
}

TEST_CASE("a large product of 16 bits may have an odd number of columns") {
  constexpr int64_t cols = 8195;
  const auto x = ga::broadcast_to(counting<ga::half>({128, 1}), {128, 256}).eval();
  const auto columns =
      tabulate<ga::half>({cols, 256}, [](int64_t i) { return i % 256 < i / 256 % 13; });
  auto y = constant({128, cols}, 1);
  y += ga::matmul(x, columns.T());
  CHECK(follows(y, y.shape(), [](int64_t i) { return 1 + i / cols * (i % cols % 13); }));
}

TEST_CASE("an addend may be larger than the product") {
  const floats a{{1, 2}, {3, 4}};
  CHECK(holds(ga::matmul(a, floats{1, 10}) + a, {2, 2}, {22, 45, 24, 47}));
}

TEST_CASE("a layer that feeds another is still one launch") {
  layer<float> l{3, 3, 3};
  const auto hidden = ga::relu(l.b + ga::matmul(l.x, l.w));
  CHECK(ga::profile([&] { l.y = ga::matmul(hidden, l.w) + l.b; }).launches() == 2);
  CHECK(holds(l.y, {3, 3}, (ga::matmul(hidden.eval(), l.w) + l.b).to_host()));
}

TEST_CASE("a graph replays products on new values, also after a trim") {
  // The last is deep enough for cuBLAS to want a workspace.
  for (layer<float> l :
       {layer<float>{7, 33, 10}, layer<float>{200, 136, 120}, layer<float>{32, 8192, 32}}) {
    floats x = ga::zeros_like(l.x);
    ga::trim_memory();
    const ga::graph step([&] {
      l.y = ga::relu(l.b + ga::matmul(x, l.w));
      ga::gemm(2, x, l.w, 1, l.y);
    });
    step.launch();
    CHECK(l.gives([](double /*p*/, double b) { return relu(b); }));
    ga::trim_memory();
    x = l.x;
    step.launch();
    CHECK(l.gives([](double p, double b) { return relu(p + b) + 2 * p; }));
  }
}

TEST_CASE("eight threads multiply on a stream each" * doctest::test_suite("repetitive")) {
  std::atomic<int> wrong{0};
  on_threads(8, [&](int thread) {
    const ga::stream own;
    const ga::stream_scope on(own);
    const floats a = constant({64, 64}, thread + 1);
    const floats b = constant({64, 64}, 1);
    for (int round = 0; round < 1000; ++round) {
      floats c = ga::matmul(a, b);
      if (round % 10 == 0) ga::gemm(2, a, b, -1, c);
      if (!holds_only(c, {64, 64}, 64 * (thread + 1))) ++wrong;
    }
  });
  CHECK(wrong == 0);
}

TEST_CASE("one thread may release the library's handle while another records a graph") {
  layer<float> l{200, 136, 120};
  for (int round = 0; round < 10; ++round) {
    std::thread trimmer(ga::trim_memory);
    CHECK_NOTHROW(ga::graph([&] { l.y = ga::matmul(l.x, l.w) + l.b; }).launch());
    trimmer.join();
  }
  CHECK(l.gives([](double p, double b) { return p + b; }));
}

TEST_CASE("products keep program order across short-lived streams, and leave no memory in use" *
          doctest::test_suite("repetitive")) {
  layer<float> l{32, 8192, 32};
  l.y.assign(l.b);
  const auto in_use = ga::memory_stats().in_use;
  for (int round = 0; round < 50; ++round) {
    const ga::stream brief;
    const ga::stream_scope on(brief);
    ga::gemm(1, l.x, l.w, 1, l.y);
  }
  CHECK(l.gives([](double p, double b) { return 50 * p + b; }));
  CHECK(ga::memory_stats().in_use == in_use);
}

TEST_CASE("a failed allocation changes nothing in a product with an epilogue") {
  for (const ga::dims& shape : {ga::dims{8, 8}, ga::dims{300, 300}}) {
    CAPTURE(shape);
    CHECK(fails_cleanly([](operands& o) { o.x = ga::relu(o.y + ga::matmul(o.x, o.x)); }, shape));
  }
}
