// What the GPU's kernels do to save instructions and memory traffic changes no result.
#include <doctest/doctest.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include <gpuarray/core.hpp>

#include "support/checks.hpp"

using namespace support;
using ga::keepdims;

namespace {

// Each bfloat16 once, and so every exponent of a float, both zeros, infinities and NaN.
ga::device_array<ga::bfloat16> every_bfloat16() {
  std::vector<ga::bfloat16> values(1 << 16);
  for (ga::bfloat16& value : values) value.bits = static_cast<uint16_t>(&value - values.data());
  return ga::to_device(values);
}

struct same_bits_or_nan {
  GPUARRAY_FN bool operator()(float a, float b) const {
    return a == b ? std::signbit(a) == std::signbit(b) : std::isnan(a) && std::isnan(b);
  }
};

}  // namespace

TEST_CASE("dividing narrow elements by a scalar rounds as IEEE division does") {
  using limits = std::numeric_limits<float>;
  std::vector<float> scales{0,
                            -0.F,
                            1,
                            -1,
                            0x1p-40F,
                            0x1p-41F,
                            0x1p100F,
                            0x1p101F,
                            0x1p-140F,
                            limits::max(),
                            limits::infinity(),
                            limits::quiet_NaN(),
                            0x1.fffffep0F,
                            255};
  for (int i = 0; i < 200; ++i) scales.push_back(static_cast<float>(std::ldexp(noise(i), i - 80)));

  const auto x = every_bfloat16();
  const auto ones = ga::ones<ga::bfloat16>(x.shape());
  for (const float divisor : scales) {
    CAPTURE(divisor);
    // The factor fills the lower bits. An array of divisors takes the usual way.
    const auto dividend =
        x.astype<float>() * static_cast<float>(1.5 + noise(std::bit_cast<int>(divisor)) / 2);
    const auto quick = dividend / divisor;
    const auto usual = dividend / (ones.astype<float>() * divisor);
    const ga::device_array<bool> agree = quick == usual || (ga::isnan(quick) && ga::isnan(usual));
    CHECK(ga::all(agree).item());

    const ga::device_array<ga::bfloat16> quick_rounded = quick;
    const ga::device_array<ga::bfloat16> usual_rounded = usual;
    CHECK(ga::all(ga::map(same_bits_or_nan{}, quick_rounded, usual_rounded)).item());
  }
}

TEST_CASE("a formula that only looks like the operand of a reduction keeps its own values") {
  const auto weights = [](const auto& of, const auto& top, float scale) {
    return ga::exp((of - top) * scale);
  };
  for (const int64_t cols : {5, 100, 4099}) {
    CAPTURE(cols);
    const ga::dims shape{7, cols};
    const auto x = tabulate<float>(shape, [](int64_t i) { return noise(i); });
    const auto y = tabulate<float>(shape, [](int64_t i) { return noise(3 * i + 1); });
    const auto top = ga::max(x, -1, keepdims);
    const auto total = ga::sum(weights(x, top, 1), -1, keepdims);
    const auto agrees_with_steps = [&](const auto& numerator) {
      const auto expected = (numerator.eval() / total.eval()).to_host();
      return holds(numerator / total, shape, expected, {1e-5});
    };
    CHECK(agrees_with_steps(weights(x, top, 1)));
    CHECK(agrees_with_steps(weights(y, top, 1)));
    CHECK(agrees_with_steps(weights(x, top, 2)));
    CHECK(agrees_with_steps(weights(x, ga::max(y, -1, keepdims), 1)));
    CHECK(agrees_with_steps(weights(x, ga::max(x, -1, keepdims), 1)));
  }
}

TEST_CASE("a stencil is right on every edge of its stacked rows") {
  for (const int64_t rows : {66, 81, 200}) {
    for (const int64_t cols : {130, 259, 2051}) {
      CAPTURE(rows);
      CAPTURE(cols);
      const auto value = [](int64_t i) { return i * i % 61; };
      const auto u = tabulate<ga::half>({2, rows, cols}, value);
      auto next = ga::full<ga::half>(u.shape(), -1);
      const slice inner(1, -1);
      next(_, inner, inner) = u(_, slice(_, -2), inner) + 2 * u(_, slice(2, _), slice(2, _));
      CHECK(follows(next, u.shape(), [&](int64_t i) {
        const bool on_edge = i / cols % rows % (rows - 1) == 0 || i % cols % (cols - 1) == 0;
        return on_edge ? -1 : value(i - cols) + 2 * value(i + cols + 1);
      }));
    }
  }
}

TEST_CASE("long rows are written exactly from every offset") {
  const auto value = [](int64_t i) { return i % 1009; };
  for (const int64_t cols : {2048, 2175}) {
    const auto points = tabulate<float>({cols, 3}, value);
    const auto columns = tabulate<float>({cols, 6}, value);
    const ga::device_array<float> shift{0, 2000, 4000};
    for (const int64_t offset : {1, 2, 17, 31, 32}) {
      CAPTURE(cols);
      CAPTURE(offset);
      const auto writes_only = [&](const auto& e, const auto& expected) {
        auto out = constant(e.size() + 64, -1);
        out(slice(offset, offset + e.size())).reshape(e.shape()) = e;
        return follows(out, out.shape(), [&](int64_t i) {
          return i < offset || i >= offset + e.size() ? -1 : expected(i - offset);
        });
      };
      CHECK(writes_only(points + 1, [&](int64_t i) { return value(i) + 1; }));
      CHECK(writes_only(points + shift, [&](int64_t i) { return value(i) + i % 3 * 2000; }));
      CHECK(writes_only(columns.T(), [&](int64_t i) { return value(i % cols * 6 + i / cols); }));
    }
  }
}

TEST_CASE("several transposed inputs of different types pass between threads unmixed") {
  for (const int64_t rows : {2, 7, 33, 64, 259}) {
    for (const int64_t cols : {5, 32, 131, 1024}) {
      CAPTURE(rows);
      CAPTURE(cols);
      const auto a = tabulate<float>({3, cols, rows}, [](int64_t i) { return i % 1009; });
      const auto b = tabulate<uint8_t>({3, cols, rows}, [](int64_t i) { return i % 251; });
      const auto c = tabulate<float>({3, rows, cols}, [](int64_t i) { return i % 7; });
      const auto e = ga::swapaxes(a, 1, 2) + 1024 * c - ga::swapaxes(b, 1, 2);
      CHECK(follows(e, c.shape(), [&](int64_t i) {
        const int64_t from = (i / (rows * cols) * cols + i % cols) * rows + i / cols % rows;
        return from % 1009 + 1024 * (i % 7) - from % 251;
      }));
    }
  }
}
