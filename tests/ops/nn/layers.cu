#include <doctest/doctest.h>

#include <gpuarray/nn.hpp>

#include "support/allocation_failure.hpp"
#include "support/checks.hpp"

using namespace support;
namespace nn = ga::nn;

TEST_CASE("the norms are one kernel each, and they and silu follow their definitions") {
  const ga::device_array<float> x{{1, 2, 6}, {5, 5, 5}};
  const ga::device_array<float> gain{1, 2, -1};
  auto y = ga::empty_like(x);
  CHECK(is_one_kernel([&] { y = nn::layer_norm(x, gain, 10); }));
  CHECK(holds(y, {2, 3}, {9.074181F, 9.074181F, 8.611271F, 10, 10, 10}, {1e-6}));
  CHECK(is_one_kernel([&] { y = nn::rms_norm(x + 0, gain, 11); }));
  CHECK(holds(y(1), 3, {5.0F / 6, 10.0F / 6, -5.0F / 6}, {1e-6}));
  const ga::device_array<float> ends{-200, -1, 0, 200};
  CHECK(holds(nn::silu(ends).eval(), 4, {0, -0.26894142F, 0, 200}, {1e-6, 1e-30}));
}

TEST_CASE("a norm keeps its type, and sums 16-bit rows in float") {
  const auto x = constant<ga::half>({2, 4096}, 300);
  const auto y = nn::rms_norm(x, 2).eval();
  static_assert(has_elements<decltype(y), ga::half>);
  CHECK(holds_only(y, {2, 4096}, 2));
}

TEST_CASE("a norm of 16 bits keeps an epsilon that only float can hold") {
  const auto padding = constant<ga::half>({2, 8}, 0);
  CHECK(holds_only(nn::layer_norm(padding, 1, 3, 1e-12).eval(), {2, 8}, 3));
  CHECK(holds_only(nn::rms_norm(padding, 1, 1e-8).eval(), {2, 8}, 0));
  const auto faint = constant<ga::half>(8, 0x1p-13);
  CHECK(holds_only(nn::rms_norm(faint, 1, 0xFp-26).eval(), 8, 0.25));
}

TEST_CASE("the norms name what they refuse") {
  const auto x = constant({2, 3}, 1);
  CHECK(throws<ga::shape_error>([&] { return nn::layer_norm(x, constant(2, 1), 0); },
                                {"layer_norm"}));
  CHECK(throws<ga::shape_error>([&] { return nn::rms_norm(x(0, 0), 1); }, {"rms_norm", "no axes"}));
  CHECK(throws<ga::value_error>([&] { return nn::rms_norm(x, 1, -1); }, {"rms_norm", "epsilon"}));
}

TEST_CASE("a failed allocation changes nothing in a norm") {
  // Rows that fuse, and rows that are too long to.
  for (const int64_t width : {48, 150000}) {
    CAPTURE(width);
    const auto gain = constant(width, 2);
    CHECK(
        fails_cleanly([&](operands& o) { o.resized = nn::layer_norm(o.x, gain, 10); }, {2, width}));
    CHECK(fails_cleanly([&](operands& o) { o.resized = nn::rms_norm(o.x + 0, gain, 11); },
                        {2, width}));
  }
}
