// Listed values are those of NumPy 2.2, unless a comment says otherwise.
#include <doctest/doctest.h>

#include <cstdint>

#include <gpuarray.hpp>

#include "support/allocation_failure.hpp"
#include "support/checks.hpp"

using namespace support;

namespace {

using floats = ga::device_array<float>;

struct measurements {
  floats table{{1, 2, 4, 7}, {11, 16, 22, 30}, {0, -1, 5, 2}};
  floats x{0, 1, 3, 3.5};
  floats w{1, 2, 0, 5};
};

// Argument-dependent lookup must not find the library's, which would match better.
int gradient(const ga::device_view<const float>& /*e*/) { return 7; }

}  // namespace

TEST_CASE_FIXTURE(measurements, "a new name does not capture the user's call") {
  CHECK(gradient(x) == 7);
}

TEST_CASE_FIXTURE(measurements, "average takes weights for the whole shape or for its axes") {
  const floats all{{3, 4, 6, 9}, {13, 18, 24, 32}, {2, 1, 7, 4}};
  CHECK(holds(ga::average(table, w, -1), 3, {5, 24.125, 1}));
  CHECK(holds(ga::average(table, floats{1, 0, 3}, 0), 4, {0.25, -0.25, 4.75, 3.25}));
  CHECK(holds(ga::average(table, all, 1), 3, {4.4545455F, 22.05747F, 3}, {1e-6}));
  CHECK(holds(ga::average(table, all.T(), {1, 0}), {}, {16.739838F}, {1e-6}));
  CHECK(holds(ga::average(table, all(_)), {}, {16.739838F}, {1e-6}));
  CHECK(holds(ga::average(floats(), floats(), 0), {}, {not_a_number}));  // NumPy throws
  CHECK(ga::average(table, w, 1, ga::keepdims).shape() == ga::dims{3, 1});
  static_assert(has_elements<decltype(ga::average(counting(4), w)), double>);
  CHECK(
      throws<ga::shape_error>([&] { return ga::average(table, w); }, {"average", "(4,)", "axis"}));
  CHECK(throws<ga::shape_error>([&] { return ga::average(table, w, 0); }, {"average", "(3, 4)"}));
  CHECK(throws<ga::index_error>([&] { return ga::average(table, w, 2); }, {"average", "axis 2"}));
}

TEST_CASE_FIXTURE(measurements, "cov takes variables in rows or in columns") {
  CHECK(holds(
      ga::cov(table), {3, 3},
      {7, 21.5, 3.6666666667, 21.5, 66.916666667, 11.833333333, 3.6666666667, 11.833333333, 7},
      {1e-10}));
  CHECK(holds(ga::cov(table(_, slice(2)), {.rowvar = false, .bias = true}), {2, 2},
              {24.666666667, 36.666666667, 36.666666667, 54.888888889}, {1e-10}));
  CHECK(holds(ga::cov(x, w), {2, 2}, {2.7291666667, 1.5, 1.5, 4.6666666667}, {1e-10}));
  CHECK(holds(ga::cov(table(slice(2)).T(), w, {.rowvar = false}), {3, 3},
              {7, 21.5, 4, 21.5, 66.916666667, 11.666666667, 4, 11.666666667, 4.6666666667},
              {1e-10}));
  CHECK(holds(ga::cov(x, {.ddof = 0}), {}, {2.046875}));
  CHECK(holds(ga::cov(x, {.ddof = 4}), {}, {infinity}));
  CHECK(holds_only(ga::cov(table(_, slice(1))), {3, 3}, not_a_number));
  CHECK(holds(ga::cov(floats()), {}, {not_a_number}));
  CHECK(holds(ga::cov(floats(ga::dims{0, 3})), {0, 0}, {}));
  CHECK(throws<ga::shape_error>([&] { return ga::cov(table(newaxis)); }, {"cov", "(1, 3, 4)"}));
  CHECK(throws<ga::shape_error>([&] { return ga::cov(x, table.T()); }, {"cov", "4 and 3"}));
}

TEST_CASE_FIXTURE(measurements, "corrcoef scales the covariances") {
  CHECK(holds(ga::corrcoef(table.T(), {.rowvar = false}), {3, 3},
              {1, 0.99339573319, 0.52380952381, 0.99339573319, 1, 0.54675269036, 0.52380952381,
               0.54675269036, 1},
              {1e-10}));
  CHECK(holds(ga::corrcoef(x, w), {2, 2}, {1, 0.42031301624, 0.42031301624, 1}, {1e-10}));
  CHECK(holds(ga::corrcoef(x), {}, {1}, {1e-10}));
  CHECK(holds(ga::corrcoef(x, constant(4, 1)), {2, 2},
              {1, not_a_number, not_a_number, not_a_number}, {1e-10}));
  CHECK(throws<ga::shape_error>([&] { return ga::corrcoef(x, floats()); }, {"corrcoef"}));
}

TEST_CASE_FIXTURE(measurements, "trapezoid integrates over a spacing or over coordinates") {
  CHECK(holds(ga::trapezoid(table), 3, {10, 58.5, 5}));
  CHECK(holds(ga::trapezoid(table, 0.5, 0), 4, {5.75, 8.25, 13.25, 17.25}));
  CHECK(holds(ga::trapezoid(table, x), 3, {10.25, 64.5, 5.25}));
  CHECK(holds(ga::trapezoid(table, x(slice(3)), -2), 4, {17, 24, 40, 50.5}));
  CHECK(holds(ga::trapezoid(table, ga::flip(table, 0)), 3, {0, 389.5, 14}));
  CHECK(holds_only(ga::trapezoid(table(_, slice(1))), 3, 0));
  CHECK(holds_only(ga::trapezoid(table(_, slice(0))), 3, 0));
  static_assert(has_elements<decltype(ga::trapezoid(counting(4), 0.5F)), double>);
  CHECK(throws<ga::shape_error>([&] { return ga::trapezoid(table, x, 0); },
                                {"trapezoid", "(4,)", "(3, 4)"}));
  CHECK(throws<ga::index_error>([&] { return ga::trapezoid(x(0)); }, {"trapezoid", "rank 0"}));
}

TEST_CASE_FIXTURE(measurements,
                  "gradient takes central differences, and one-sided ones at the ends") {
  CHECK(holds(ga::gradient(table(0)), 4, {1, 1.5, 2.5, 3}));
  CHECK(holds(ga::gradient(table, 0.5, 0), {3, 4},
              {20, 28, 36, 46, -1, -3, 1, -5, -22, -34, -34, -56}));
  CHECK(holds(ga::gradient(table, 2, -1, {.edge_order = 2}), {3, 4},
              {0.25, 0.75, 1.25, 1.75, 2.25, 2.75, 3.5, 4.5, -2.25, 1.25, 0.75, -3.75}));
  CHECK(holds(ga::gradient(table.T(), x, 0), {4, 3},
              {1, 5, -1, 1, 4.333333F, 0.3333334F, 5, 13.4F, -4.2F, 6, 16, -6}, {1e-6}));
  CHECK(holds(ga::gradient(table(0), x, 0, {.edge_order = 2}), 4, {1, 1, 5, 7}, {1e-6}));
  CHECK(
      holds(ga::gradient(floats{1, not_a_number, 4, 8}), 4, {not_a_number, 1.5, not_a_number, 4}));
  CHECK(holds(ga::gradient(ga::device_array<std::uint8_t>{5, 2, 9}), 3, {-3, 2, 7}));
  CHECK(holds(ga::gradient(floats(ga::dims{0, 2}), 1, 1), {0, 2}, {}));
  CHECK(throws<ga::shape_error>([&] { return ga::gradient(table); }, {"gradient", "name an axis"}));
  CHECK(throws<ga::shape_error>([&] { return ga::gradient(floats{1}); }, {"fewer than 2"}));
  CHECK(throws<ga::shape_error>([&] { return ga::gradient(table, x, 0); }, {"(4,)", "(3, 4)"}));
  CHECK(throws<ga::value_error>([&] { return ga::gradient(x, 1, 0, {.edge_order = 3}); },
                                {"edge_order 3"}));
}

TEST_CASE_FIXTURE(measurements, "interp joins points by straight lines") {
  CHECK(holds(ga::interp(floats{{-1, 2}, {0, 3.5}, {0.5, 9}}.T(), x, w), {2, 3},
              {1, 1, 1.5, 1, 5, 5}));
  CHECK(holds(ga::interp(floats{-1, 0, 3.5, 9, not_a_number}, x, w, {.left = -7, .right = 7}), 5,
              {-7, 1, 5, 7, not_a_number}));
  CHECK(holds_only(ga::interp(floats{0.5, 1, 2, 3.25}, x, floats{1, infinity, infinity, 2}), 4,
                   infinity));
  CHECK(holds(ga::interp(floats{0, 5}, floats{1}, floats{2}), 2, {2, 2}));
  CHECK(holds(ga::interp(floats(), x, w), 0, {}));
  CHECK(throws<ga::shape_error>([&] { return ga::interp(x, x, table); }, {"interp", "(3, 4)"}));
  CHECK(throws<ga::value_error>([&] { return ga::interp(x, floats(), floats()); }, {"empty"}));
}

TEST_CASE("a failed allocation changes nothing in statistics") {
  const measurements m{};
  CHECK(fails_cleanly([&](operands& o) { o.keep(ga::average(o.x, m.w, 1).eval()); }, {3, 4}));
  CHECK(fails_cleanly([&](operands& o) { o.keep(ga::cov(m.x, m.w)); }, {3, 4}));
  CHECK(fails_cleanly([&](operands& o) { o.keep(ga::corrcoef(m.table.T(), {.rowvar = false})); },
                      {3, 4}));
  CHECK(fails_cleanly([&](operands& o) { o.keep(ga::trapezoid(o.x, m.x).eval()); }, {3, 4}));
  CHECK(fails_cleanly([](operands& o) { o.x = ga::gradient(o.x, 0.5, 0); }, {3, 4}));
  CHECK(fails_cleanly([&](operands& o) { o.x = ga::gradient(o.x.T(), m.x, 0); }, {3, 4}));
  CHECK(fails_cleanly([&](operands& o) { o.keep(ga::interp(o.x.T(), m.x, m.w)); }, {3, 4}));
}
