// Every expected text is what NumPy's print() gives for the same array.
#include <doctest/doctest.h>

#include <cstdint>
#include <limits>
#include <sstream>

#include <gpuarray/array/printed.hpp>
#include <gpuarray/core.hpp>

#include "support/checks.hpp"

using namespace support;

TEST_CASE("integers print right-aligned to one width") {
  CHECK(text(ga::device_array<int>{-1, 10, 200}) == "[ -1  10 200]");
  using limits = std::numeric_limits<int64_t>;
  CHECK(text(ga::device_array<int64_t>{limits::min(), limits::max()}) ==
        "[-9223372036854775808  9223372036854775807]");
}

TEST_CASE("bytes print as numbers and bools as words") {
  CHECK(text(ga::device_array<std::uint8_t>{65, 200}) == "[ 65 200]");
  CHECK(text(ga::device_array<std::int8_t>{65, -3}) == "[65 -3]");
  CHECK(text(ga::device_array<bool>{true, false}) == "[ True False]");
}

TEST_CASE("floating numbers print their shortest digits, aligned at the point") {
  using floats = ga::device_array<float>;
  CHECK(text(floats{1, 2, 3}) == "[1. 2. 3.]");
  CHECK(text(floats{1.5F, -2.25F, 100}) == "[  1.5   -2.25 100.  ]");
  CHECK(text(floats{0.1F, 1.F / 3}) == "[0.1        0.33333334]");
  CHECK(text(ga::device_array<double>{0.1, 1.0 / 3}) == "[0.1        0.33333333]");
  CHECK(text(floats{not_a_number, infinity, -infinity, 1.5F}) == "[ nan  inf -inf  1.5]");
  CHECK(text(tabulate<ga::half>(2, [](int64_t i) { return i == 0 ? 0.1 : 2; })) == "[0.1 2. ]");
}

TEST_CASE("very small and very large numbers print with exponents") {
  CHECK(text(ga::device_array<float>{1e-7F, 1}) == "[1.e-07 1.e+00]");
  CHECK(text(ga::device_array<float>{0x1p-23F, 0x1p-27F}) == "[1.1920929e-07 7.4505806e-09]");
  CHECK(text(ga::device_array<double>{1e10, 1.5}) == "[1.0e+10 1.5e+00]");
}

TEST_CASE("every rank prints") {
  CHECK(text(constant<int>({}, 5)) == "5");
  CHECK(text(constant({}, 2.5)) == "2.5");
  CHECK(text(constant<bool>({}, 1)) == "True");
  CHECK(text(counting({0, 3})) == "[]");
  CHECK(text(counting({2, 3})) ==
        "[[0 1 2]\n"
        " [3 4 5]]");
  CHECK(text(counting({2, 2, 3})) ==
        "[[[ 0  1  2]\n"
        "  [ 3  4  5]]\n"
        "\n"
        " [[ 6  7  8]\n"
        "  [ 9 10 11]]]");
}

TEST_CASE("a long line wraps") {
  CHECK(text(counting(30)) ==
        "[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n"
        " 24 25 26 27 28 29]");
}

TEST_CASE("views and expressions print") {
  const auto a = counting({2, 3});
  CHECK(text(a.T()(slice(_, _, -1))) ==
        "[[2 5]\n"
        " [1 4]\n"
        " [0 3]]");
  CHECK(text(a + 8) ==
        "[[ 8  9 10]\n"
        " [11 12 13]]");
}

TEST_CASE("more than 1000 elements are summarised") {
  CHECK(text(counting(1000)).find("...") == std::string::npos);
  CHECK(text(counting(4096) + 1) == "[   1    2    3 ... 4094 4095 4096]");
  CHECK(text(counting({1001, 2})) ==
        "[[   0    1]\n"
        " [   2    3]\n"
        " [   4    5]\n"
        " ...\n"
        " [1996 1997]\n"
        " [1998 1999]\n"
        " [2000 2001]]");
}

TEST_CASE("only the printed elements travel") {
  // All of them would be four terabytes.
  CHECK(text(ga::broadcast_to(constant<int>({}, 7), {1 << 20, 1 << 20})) ==
        "[[7 7 7 ... 7 7 7]\n"
        " [7 7 7 ... 7 7 7]\n"
        " [7 7 7 ... 7 7 7]\n"
        " ...\n"
        " [7 7 7 ... 7 7 7]\n"
        " [7 7 7 ... 7 7 7]\n"
        " [7 7 7 ... 7 7 7]]");
}

TEST_CASE("printed takes a precision and a threshold") {
  const ga::device_array<double> a{4.14159, -0.5, 99.9996};
  CHECK(ga::printed(a) == text(a));
  CHECK(ga::printed(a, {.precision = 3}) == "[  4.142  -0.5   100.   ]");
  CHECK(ga::printed(a, {.precision = 0}) == "[  4.  -0. 100.]");
  CHECK(ga::printed(ga::device_array<double>{1.23456e-7, 1}, {.precision = 2}) ==
        "[1.23e-07 1.00e+00]");
  CHECK(ga::printed(ga::device_array<double>{1.0 / 3}, {.precision = 500}) ==
        "[0.3333333333333333]");
  CHECK(ga::printed(a(0), {.precision = 2}) == "4.14");  // as array2string gives
  CHECK(ga::printed(counting(8), {.threshold = 7}) == "[0 1 2 ... 5 6 7]");
  CHECK(ga::printed(counting(8), {.precision = 1, .threshold = 8}) == "[0 1 2 3 4 5 6 7]");
  CHECK(ga::printed(counting(1001), {.threshold = 2000}).find("...") == std::string::npos);
  CHECK(throws<ga::value_error>([&] { return ga::printed(a, {.precision = -1}); },
                                {"printed", "-1"}));
}

TEST_CASE("printing leaves the stream's format alone") {
  std::ostringstream out;
  out << ga::device_array<float>{1e-7F, 1} << ' ' << 1.0 / 3;
  CHECK(out.str() == "[1.e-07 1.e+00] 0.333333");
}
