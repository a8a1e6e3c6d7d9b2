// Complex elements in the calls that move, select, scan and describe data. Listed values are
// NumPy's.
#include <doctest/doctest.h>

#include <complex>
#include <cstdint>
#include <vector>

#include <gpuarray.hpp>

#include "support/allocation_failure.hpp"
#include "support/checks.hpp"
#include "support/complex.hpp"

using namespace support;

namespace {

using ga::complex128, ga::complex64;
using doubles = ga::device_array<complex128>;

struct resonator {
  GPUARRAY_FN ga::device_complex<double> operator()(ga::device_complex<double> last,
                                                    ga::device_complex<double> input) const {
    return (last * ga::device_complex<double>(0, 1)) + input;
  }
};

struct with_complex : operands {
  doubles z{1i, 2i, 3, 4.0 + 2i, 5, 6i};

  using operands::operands;

  [[nodiscard]] description describe() const {
    description parts = operands::describe();
    parts["z"] = bytes_in_array(z);
    return parts;
  }
};

}  // namespace

TEST_CASE_TEMPLATE("complex elements move whole", T, complex64, complex128) {
  const ga::device_array<T> z{1.0 + 2i, 3.0 + 4i, 5.0 + 6i};
  CHECK(holds(ga::pad(z, {1, 0}, 7.0 - 8i), 4, {{7, -8}, {1, 2}, {3, 4}, {5, 6}}));
  CHECK(holds(ga::roll(ga::lazy(z), 1) * 1i, 3, {{-6, 5}, {-2, 1}, {-4, 3}}));
  CHECK(holds(ga::concatenate({z(slice(2, _)), z(slice(1))}), 2, {{5, 6}, {1, 2}}));
  CHECK(holds(z(ga::real(z) != 3), 2, {{1, 2}, {5, 6}}));
}

TEST_CASE("evenly spaced numbers may be complex") {
  CHECK(holds(ga::linspace(1, 3.0 + 1i, 3), 3, {1, 2.0 + 0.5i, 3.0 + 1i}));
  CHECK(holds(ga::arange<complex64>(2) + ga::eye<complex64>(2), {2, 2}, {1, 1, 0, 2}));
}

TEST_CASE("complex elements are read and written by indices") {
  doubles z{1i, 2i, 3i};
  const ga::device_array<int> at{2, 0, 2};
  CHECK(holds(z(at), 3, {3i, 1i, 3i}));
  z(at) += doubles{1, 2, 3};
  z(ga::imag(z) == 2) = 9;
  CHECK(holds(z, 3, {2.0 + 1i, 9, 3.0 + 3i}));
  ga::add_at(z, at, z);
  ga::add_at(z, at, 1i);
  CHECK(holds(z, 3, {11.0 + 2i, 9, 8.0 + 9i}));
  CHECK(throws<ga::index_error>([&] { ga::add_at(z, at + 1, 1i); }, {"add_at", "3"}));
  CHECK(holds(z, 3, {11.0 + 2i, 9, 8.0 + 9i}));
}

TEST_CASE_TEMPLATE("running sums of complex numbers are exact", T, complex64, complex128) {
  for (const ga::dims& shape : std::vector<ga::dims>{{1, 5000, 1}, {70, 45, 1}, {2, 300, 33}}) {
    std::vector<complex128> sums(shape.product());
    for (int64_t i = 0; i < shape.product(); ++i)
      sums[i] = small_complex(i) + (i / shape[2] % shape[1] > 0 ? sums[i - shape[2]] : 0.0);
    CHECK(follows(ga::cumsum(small_complexes<T>(shape), 1), shape,
                  [&](int64_t i) { return sums[i]; }));
  }
}

TEST_CASE("products and recurrences run along complex numbers") {
  CHECK(holds(ga::cumprod(doubles{1i, 2i, 1.0 + 1i}), 3, {1i, -2, -2.0 - 2i}));
  CHECK(holds(ga::scan(resonator{}, 1.0, 0, doubles{0, 1i, 0}), 3, {1i, -1.0 + 1i, -1.0 - 1i}));
}

TEST_CASE("complex samples have statistics") {
  const doubles z{1.0 + 2i, 3.0 - 1i, -2.0 + 0.5i, 4i};
  const tolerance close{1e-14};
  CHECK(holds(ga::cov(z.reshape(2, 2)), {2, 2}, {6.5, -3.25 - 6.5i, -3.25 + 6.5i, 8.125}, close));
  CHECK(holds(ga::corrcoef(doubles{{1.0 + 2i, 3.0 - 1i, 2}, {-2.0 + 0.5i, 4i, 1}})(0), 2,
              {1, -0.25724788 - 0.73744392i}, {1e-8}));
  CHECK(holds(ga::gradient(z), 4, {2.0 - 3i, -1.5 - 0.75i, -1.5 + 2.5i, 2.0 + 3.5i}, close));
  CHECK(holds(ga::trapezoid(z), {}, {1.5 + 2.5i}, close));
  CHECK(holds(ga::polyval(z, 1i), {}, {-1.5 + 2i}));
  CHECK(holds(ga::average(z, counting<double>(4)), {}, {-1.0 / 6 + 2i}, close));
}

TEST_CASE("a complex number with one NaN part is passed over whole") {
  const doubles z{1i, complex128(5, not_a_number), 2.0 - 1i};
  CHECK(holds(ga::nansum(z), {}, {2}));
  CHECK(holds(ga::nanmean(z), {}, {1}));
  CHECK(holds(ga::nanvar(z), {}, {2}, {1e-15}));
}

TEST_CASE("a failed allocation changes nothing in calls on complex numbers") {
  const doubles z = small_complexes<complex128>({3, 4});
  const doubles line{1i, 2i, 1.0 + 1i};
  CHECK(fails_cleanly([&](operands& o) { o.keep(ga::cumsum(z, 0)); }));
  CHECK(fails_cleanly([&](operands& o) { o.keep(ga::cov(z.reshape(2, 6))); }));
  CHECK(fails_cleanly([&](operands& o) { o.keep(ga::gradient(line)); }));
  CHECK(fails_cleanly([&](operands& o) { o.keep(ga::scan(resonator{}, 1.0, 0, line)); }));
  CHECK(fails_cleanly<with_complex>([](with_complex& o) { ga::add_at(o.z, o.indices, o.z); }));
  CHECK(fails_cleanly<with_complex>([](with_complex& o) { o.z(o.indices) += o.z; }));
  CHECK(fails_cleanly<with_complex>([](with_complex& o) { o.z(ga::imag(o.z) == 2) = 9; }));
}
