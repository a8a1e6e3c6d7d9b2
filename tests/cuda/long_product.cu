// Their 13 and 34 GB are too much to ask of a CPU's host.
#include <doctest/doctest.h>

#include <cstdint>

#include <gpuarray/core.hpp>

#include "support/checks.hpp"

using namespace support;

namespace {

constexpr int64_t rows = (int64_t{1} << 31) + 8;

bool gpu_has_less_than(int64_t bytes) noexcept {
  try {
    return ga::devices().at(0).total_memory < bytes;
  } catch (...) {
    return true;
  }
}

}  // namespace

TEST_CASE("a product may have more rows than cuBLAS can count" * doctest::test_suite("large") *
          doctest::skip(gpu_has_less_than(8 * rows))) {
  auto a = ga::ones<ga::half>({rows, 2});
  a(-1, 1) = 10;
  const ga::device_array y = ga::matmul(a, ga::device_array<ga::half>{1, 2});
  CHECK(holds(y(slice(-3, _)), {3}, {3, 3, 21}));
  CHECK(ga::count_nonzero(y == 3).item() == rows - 1);
}

TEST_CASE("a factor's rows may lie over 2 GiB apart" * doctest::test_suite("large") *
          doctest::skip(gpu_has_less_than(48LL << 30))) {
  auto wide = ga::empty<ga::half>({16, (int64_t{1} << 30) + 4096});
  const auto a = wide(_, slice(0, 4096));
  a.assign(ga::arange<int>(16).reshape({16, 1}));
  const ga::device_array y = ga::matmul(a, ga::full<ga::half>({4096, 4096}, 0.5));
  CHECK(follows(y, {16, 4096}, [](int64_t i) { return i / 4096 * 2048; }));
}
