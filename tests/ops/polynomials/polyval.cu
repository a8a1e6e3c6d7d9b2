// The expected values are NumPy's.
#include <doctest/doctest.h>

#include <cstdint>

#include <gpuarray/core.hpp>

#include "support/allocation_failure.hpp"
#include "support/checks.hpp"

using namespace support;

TEST_CASE("polyval takes the highest power first, and keeps the shape of the points") {
  const ga::device_array<float> p{3, 0, -1};
  const ga::device_array<float> x{{0, 0.5}, {-2, infinity}};
  CHECK(holds(ga::polyval(p, x), {2, 2}, {-1, -0.25, 11, not_a_number}));
  CHECK(holds(ga::polyval(ga::flip(p), x(_, 0)), {2}, {3, -1}));
  CHECK(holds(ga::polyval(p, 5), {}, {74}));
  CHECK(holds(ga::polyval(p(slice(0)), x(0)), {2}, {0, 0}));
  CHECK(holds(ga::polyval(p, x(slice(0))), {0, 2}, {}));
  CHECK(throws<ga::shape_error>([&] { return ga::polyval(x, p); }, {"polyval", "(2, 2)"}));
}

TEST_CASE("polyval promotes its arguments, and integers wrap") {
  const ga::device_array<std::int8_t> p{1, 0, 1};
  CHECK(holds(ga::polyval(p, ga::device_array<std::int8_t>{-3, 12}), {2}, {10, -111}));
  CHECK(holds(ga::polyval(p, ga::device_array<float>{0.5, 12}), {2}, {1.25, 145}));
}

TEST_CASE("a failed allocation changes nothing in polyval") {
  CHECK(fails_cleanly([](operands& o) { o.x = ga::polyval(ga::flip(o.y(0)), o.x.T()); }, {3, 4}));
  CHECK(fails_cleanly([](operands& o) { o.x = ga::polyval(o.y, 5); }, 4));
}
