// Products of a few rows, which on a GPU are one launch with the norm and the statement around
// them.
#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <vector>

#include <gpuarray/nn.hpp>

#include "support/allocation_failure.hpp"
#include "support/layouts.hpp"
#include "support/old_gpu.hpp"
#include "support/property.hpp"

using namespace support;

namespace {

using floats = ga::device_array<float>;
using shorts = ga::device_array<ga::bfloat16>;

template <class Call>
verdict fuses(const Call& call) {
  if (ga::detail::backend::multiplies_few_rows) return is_one_kernel(call);
  call();
  return {};
}

// Rows of seed 1 by weights of seed 2. Every sum is exact.
struct sizes {
  int64_t rows;
  int64_t depth;
  int64_t cols;
  bool is_transposed = false;

  template <class T>
  [[nodiscard]] ga::device_array<T> x() const {
    return small_integers<T>({rows, depth}, 1);
  }

  template <class T>
  [[nodiscard]] ga::device_view<const T> w() const {
    if (is_transposed) return small_integers<T>({cols, depth}, 2).T();
    return small_integers<T>({depth, cols}, 2);
  }

  template <class Row>
  [[nodiscard]] double sum(int64_t i, const Row& row) const {
    double total = 0;
    for (int64_t k = 0; k < depth; ++k) {
      const int64_t at = is_transposed ? i % cols * depth + k : k * cols + i % cols;
      total += row(i / cols * depth + k) * static_cast<double>(small_integer(at, 2));
    }
    return total;
  }

  [[nodiscard]] double sum(int64_t i) const {
    return sum(i, [](int64_t at) { return static_cast<double>(small_integer(at, 1)); });
  }

  template <class T, class Weight = T, class Output = T>
  [[nodiscard]] verdict multiplies() const {
    const ga::device_array<Output> y = ga::matmul(x<T>(), w<Weight>());
    return follows(y, {rows, cols}, [&](int64_t i) { return element_from<Output>(sum(i)); });
  }
};

sizes drawn_sizes(trial& t) {
  const bool is_transposed = t.between(0, 1) == 1;
  const int64_t depth = 8 * t.between(8, t.between(0, 1) == 0 ? 40 : 500);
  const int64_t cols = 8 * t.between(8, 40) + (is_transposed ? t.between(0, 7) : 0);
  const int64_t rows = t.between(1, 8);
  t.note(rows, " x ", depth, " x ", cols, is_transposed ? ", transposed" : "");
  return {rows, depth, cols, is_transposed};
}

}  // namespace

TEST_CASE("a product of few rows is exact, on drawn shapes, in both layouts and in every type") {
  for_all({4, 0}, [](trial& t) {
    const sizes of = drawn_sizes(t);
    static constexpr verdict (sizes::* types[])()
        const = {&sizes::multiplies<float>, &sizes::multiplies<double>,
                 &sizes::multiplies<ga::bfloat16, ga::bfloat16, float>,
                 &sizes::multiplies<ga::half, std::int8_t>, &sizes::multiplies<float, ga::half>};
    const int64_t type = t.between(0, 4);
    const bool is_old = t.between(0, 3) == 0;
    t.note("type ", type, is_old ? ", without clusters" : "");
    return on_old_gpu_if(is_old, [&] { return (of.*types[type])(); });
  });
}

TEST_CASE("few rows may have many columns, a long depth, or weights that are not aligned") {
  for (const sizes& of :
       {sizes{2, 64, 140'008}, sizes{1, 256, 40'001, true}, sizes{4, 16384, 64},
        sizes{1, 100'000, 64, true}, sizes{3, 260, 70}, sizes{3, 257, 70, true}}) {
    INFO(of.rows, " x ", of.depth, " x ", of.cols);
    CHECK(of.multiplies<float>());
  }
}

TEST_CASE("few rows take any statement around them into their launch") {
  for (const sizes& of : {sizes{1, 768, 96}, sizes{4, 328, 104, true}}) {
    const auto x = of.x<float>();
    const auto w = of.w<float>();
    const auto bias = counting<float>(of.cols);
    const auto gate = counting<float>({of.rows, 1});
    auto y = counting<float>({of.rows, of.cols});
    CHECK(fuses([&] { y += gate * ga::abs(ga::matmul(2 * x, w) + bias); }));
    CHECK(follows(y, y.shape(), [&](int64_t i) {
      const auto whole = static_cast<int64_t>(2 * of.sum(i));
      return i + i / of.cols * std::abs(whole + i % of.cols);
    }));
  }
}

TEST_CASE("few rows may be a batch, a vector, or the columns of the right factor") {
  const sizes of{4, 256, 128};
  const auto x = of.x<float>();
  const auto w = of.w<float>();
  const auto sum = [&](int64_t i) { return of.sum(i); };
  auto y = ga::empty<float>({4, 128});
  CHECK(fuses([&] { y.reshape({2, 2, 128}) = ga::matmul(x.reshape({2, 2, 256}), w); }));
  CHECK(follows(y, y.shape(), sum));
  y = 0;
  CHECK(fuses([&] { y.T() = ga::matmul(w.T(), x.T()); }));
  CHECK(follows(y, y.shape(), sum));
  CHECK(follows(ga::matmul(x(0), w), {128}, sum));
  CHECK(follows(ga::matmul(w.T(), x(0)), {128}, sum));
  CHECK(follows(ga::matmul(x(slice(_, _, -1)), w)(slice(_, _, -1)), y.shape(), sum));
}

TEST_CASE("narrower weights are converted as they are loaded") {
  const sizes of{2, 512, 64};
  const auto x = of.x<ga::bfloat16>();
  const auto w = of.w<std::int8_t>();
  const auto scales = counting<float>(of.cols);
  auto y = ga::empty<float>({of.rows, of.cols});
  CHECK(fuses([&] { y = ga::matmul(x, w) * scales; }));
  CHECK(follows(y, y.shape(), [&](int64_t i) { return of.sum(i) * double(i % of.cols); }));
}

TEST_CASE("few rows take the norm before them into their launch") {
  for_all({2, 0}, [](trial& t) {
    const sizes of = drawn_sizes(t);
    const int64_t lead = t.between(0, 1);
    const auto x = small_integers<ga::bfloat16>({of.rows, lead + of.depth}, 3)(_, slice(lead, _));
    const auto gain = small_integers<ga::bfloat16>(of.depth, 4);
    const auto shift = small_integers<ga::bfloat16>(of.depth, 5);
    const auto w = of.w<ga::bfloat16>();
    const floats y = ga::matmul(ga::nn::layer_norm(x, gain, shift), w);
    const auto normed = ga::nn::layer_norm(x, gain, shift).eval().astype<double>().to_host();
    // The order of the norm's sums may round a few of its elements the other way.
    return follows(y, {of.rows, of.cols},
                   [&](int64_t i) { return of.sum(i, [&](int64_t at) { return normed[at]; }); },
                   {0, 1});
  });

  const sizes of{8, 768, 128};
  const shorts x = of.x<ga::bfloat16>();
  const shorts gain = ga::ones<ga::bfloat16>(of.depth);
  const auto w = of.w<ga::bfloat16>();
  auto y = ga::empty<float>({of.rows, of.cols});
  CHECK(fuses([&] { y = ga::matmul(ga::nn::layer_norm(x(_), gain, gain), w); }));
}

TEST_CASE("reductions in a factor need not be a norm of the product's rows") {
  const sizes of{1, 256, 128};
  const auto w = of.w<float>();
  const auto shifted = [](const ga::device_view<const float>& x) {
    return 2 * x - ga::max(x, -1, ga::keepdims);
  };
  const floats column = ga::matmul(w.T(), shifted(of.x<float>().T()));
  CHECK(follows(column, {128, 1}, [&](int64_t i) { return of.sum(i); }));

  const floats repeated = ga::matmul(shifted(of.x<float>()), ga::broadcast_to(w, {3, 256, 128}));
  const auto row = [](int64_t at) { return 2 * static_cast<double>(small_integer(at, 1)) - 4; };
  CHECK(follows(repeated, {3, 1, 128}, [&](int64_t i) { return of.sum(i % 128, row); }));
}

TEST_CASE("a product of few rows may write over its rows, its weights or a shifted input") {
  const sizes of{4, 128, 128};
  const auto sum = [&](int64_t i) { return of.sum(i); };
  floats w = of.w<float>();
  floats x = of.x<float>();
  x = ga::matmul(x, w);
  CHECK(follows(x, x.shape(), sum));

  x = counting<float>({4, 128});
  x = ga::matmul(of.x<float>(), w) + ga::flip(x);
  CHECK(follows(x, x.shape(), [&](int64_t i) { return of.sum(i) + double(511 - i); }));

  w(slice(4)) = ga::matmul(of.x<float>(), w);
  CHECK(follows(w(slice(4)), x.shape(), sum));
}

TEST_CASE("a product of few rows sees weights that the launch before it wrote") {
  const sizes of{1, 1024, 512};
  const auto x = of.x<float>();
  const floats first = of.w<float>();
  floats w = ga::zeros_like(first);
  auto y = ga::zeros<float>({1, of.cols});
  const ga::graph step([&] {
    w += first;
    y += ga::matmul(x, w);
  });
  step.launch(20);
  CHECK(follows(y, y.shape(), [&](int64_t i) { return 210 * of.sum(i); }));
}

TEST_CASE("a failed allocation changes nothing in a product of few rows") {
  CHECK(fails_cleanly([](operands& o) { o.resized = ga::matmul(ga::abs(o.x(slice(2))), o.y); },
                      {128, 128}));
}
