// Listed values are those of NumPy 2.2.
#include <doctest/doctest.h>

#include <cstdint>

#include <gpuarray.hpp>

#include "support/allocation_failure.hpp"
#include "support/checks.hpp"

using namespace support;

namespace {

using floats = ga::device_array<float>;

floats some_samples() { return {{2, not_a_number, -0.0F, 5}, {0, 2, not_a_number, 2}}; }

}  // namespace

TEST_CASE("nonzero gives an array for each axis") {
  const floats a = some_samples();
  const auto found = ga::nonzero(a);
  REQUIRE(found.size() == 2);
  CHECK(holds(found[0], 6, {0, 0, 0, 1, 1, 1}));
  CHECK(holds(found[1], 6, {0, 1, 3, 1, 2, 3}));
  const auto deep = ga::nonzero(tabulate<float>({2, 3, 2}, [](int64_t i) { return i % 5 == 1; }));
  REQUIRE(deep.size() == 3);
  CHECK(holds(deep[0], 3, {0, 1, 1}));
  CHECK(holds(deep[1], 3, {0, 0, 2}));
  CHECK(holds(deep[2], 3, {1, 0, 1}));
  CHECK(holds(ga::nonzero(a(1)).at(0), 3, {1, 2, 3}));
  CHECK(holds(ga::nonzero(floats(ga::dims{3, 0})).at(1), 0, {}));
  CHECK(throws<ga::shape_error>([&] { return ga::nonzero(a(0, 0)); }, {"nonzero", "()"}));
}

TEST_CASE("argwhere gives a row for each element") {
  const floats a = some_samples();
  CHECK(holds(ga::argwhere(a.T()), {6, 2}, {0, 0, 1, 0, 1, 1, 2, 1, 3, 0, 3, 1}));
  CHECK(holds(ga::argwhere(a(0, 0)), {1, 0}, {}));
  CHECK(holds(ga::argwhere(floats(ga::dims{2, 2})), {0, 2}, {}));
  CHECK(throws<ga::value_error>([&] { return ga::graph([&] { return ga::argwhere(a); }); },
                                {"argwhere", "graph"}));
}

TEST_CASE("histogram adds up weights, in their type") {
  const floats a = some_samples();
  const floats weights{{1, 2, 4, 7}, {11, 16, 22, 30}};
  static_assert(has_elements<decltype(ga::histogram(a, weights, 3, 0, 5)), float>);
  CHECK(holds(ga::histogram(a, weights, 3, 0, 5), 3, {15, 47, 7}));
  CHECK(holds(ga::histogram(a.T(), weights.T(), 2, 2, 2), 2, {0, 47}));
  CHECK(holds(ga::histogram(floats{0, 1, 3, 3.5}, ga::device_array{1, -5, 3, 4}, 2, 0, 4), 2,
              {-4, 7}));
  CHECK(holds(ga::histogram(floats(), floats(), 2, 0, 1), 2, {0, 0}));
  const auto many = tabulate<float>(300000, [](int64_t i) { return i % 3; });
  CHECK(holds(ga::histogram(many, many, 3, 0, 3), 3, {0, 100000, 200000}));
  CHECK(throws<ga::shape_error>([&] { return ga::histogram(a, many, 3, 0, 5); },
                                {"histogram", "(300000,)", "(2, 4)"}));
  CHECK(throws<ga::value_error>([&] { return ga::histogram(a, a, 0, 0, 5); }, {"0 bins"}));
}

TEST_CASE("histogram2d counts points, between edges of double") {
  const floats x{0, 0.5, 1, 2, 2, not_a_number, 3, 0.7F};
  const floats y{0, 3, 1, 3, -1, 1, 1, 2.5};
  CHECK(holds(ga::histogram2d(x, y, {2, 3}, {0, 2}, {0, 3}), {2, 3}, {1, 0, 2, 0, 1, 1}));
  CHECK(follows(ga::histogram2d(floats{0.7F}, floats{0}, {10, 1}, {0, 1}, {0, 0}), {10, 1},
                [](int64_t i) { return i == 6; }));
  CHECK(holds_only(ga::histogram2d(floats(), floats(), 2, {0, 1}, {0, 1}), {2, 2}, 0));
  const auto refuses = [&](const ga::dims& bins, double high, const char* cause) {
    return throws<ga::value_error>([&] { return ga::histogram2d(x, y, bins, {0, 1}, {0, high}); },
                                   {"histogram2d", cause});
  };
  CHECK(refuses(2, -1, "from 0 to -1"));
  CHECK(refuses({2, 2, 2}, 1, "(2, 2, 2)"));
  CHECK(refuses(1 << 16, 1, "2^30"));
  CHECK(throws<ga::shape_error>([&] { return ga::histogram2d(x, floats(), 2, {0, 1}, {0, 1}); },
                                {"histogram2d", "(8,)", "(0,)"}));
}

TEST_CASE("a failed allocation changes nothing in locating and counting points") {
  CHECK(fails_cleanly([](operands& o) { o.keep(ga::nonzero(o.x).at(1)); }));
  CHECK(fails_cleanly([](operands& o) { o.keep(ga::argwhere(o.x.T())); }));
  CHECK(fails_cleanly(
      [](operands& o) { o.keep(ga::histogram2d(o.x, o.y, {2, 3}, {0, 7}, {0, 5})); }));
}
