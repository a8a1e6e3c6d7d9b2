// Its 13 GB are too much to ask of a CPU's host.
#include <doctest/doctest.h>

#include <cstdint>

#include <gpuarray/core.hpp>

#include "support/checks.hpp"

using namespace support;

namespace {

constexpr int64_t rows = (int64_t{1} << 31) + 8;

bool gpu_is_too_small() noexcept {
  try {
    return ga::devices().at(0).total_memory < 8 * rows;
  } catch (...) {
    return true;
  }
}

}  // namespace

TEST_CASE("a product may have more rows than cuBLAS can count" * doctest::test_suite("large") *
          doctest::skip(gpu_is_too_small())) {
  auto a = ga::ones<ga::half>({rows, 2});
  a(-1, 1) = 10;
  const ga::device_array y = ga::matmul(a, ga::device_array<ga::half>{1, 2});
  CHECK(holds(y(slice(-3, _)), {3}, {3, 3, 21}));
  CHECK(ga::count_nonzero(y == 3).item() == rows - 1);
}
