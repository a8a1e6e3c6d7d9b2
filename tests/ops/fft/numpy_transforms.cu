// Every transform against NumPy's values, and what NumPy decides about types and bad arguments.
#include <doctest/doctest.h>

#include <complex>
#include <cstdint>
#include <limits>
#include <sstream>
#include <string>

#include <gpuarray/fft.hpp>

#include "support/complex.hpp"
#include "support/spectra.hpp"

using namespace support;
namespace fft = ga::fft;

namespace {

constexpr const char* records[] = {
#include "numpy/fft.inc"
};

ga::dims read_list(std::istream& in) {
  int count = 0;
  in >> count;
  ga::dims list;
  for (int64_t value = 0; count-- > 0 && in >> value;) list.push_back(value);
  return list;
}

template <class Real>
verdict follows_record(const char* record) {
  std::istringstream in(record);
  transform_call call;
  int norm = 0;
  in >> call.name >> norm;
  const ga::dims shape = read_list(in);
  call.options.s = read_list(in);
  call.options.axes = read_list(in);
  call.options.norm = static_cast<fft::norm>(norm);
  const ga::dims result_shape = read_list(in);
  samples expected{{result_shape.begin(), result_shape.end()}, {}};
  for (ga::complex128 value; in >> value;) expected.values.push_back(value);

  const auto real = [](int64_t i) { return static_cast<double>((i * i % 7) - 3); };
  const auto both = [&](int64_t i) {
    return ga::complex128(real(i), static_cast<double>((i * 3 % 5) - 1));
  };
  const samples actual = call.takes_real() ? call.of(tabulate<Real>(shape, real))
                                           : call.of(tabulate<std::complex<Real>>(shape, both));
  return is_near(actual, expected, 1e-8 + fft_error<Real>);
}

}  // namespace

TEST_CASE("transforms give NumPy's values, with its lengths, axes and norms") {
  for (const std::string record : records) {
    INFO(record.substr(0, record.find('(')));
    CHECK(follows_record<float>(record.c_str()));
    CHECK(follows_record<double>(record.c_str()));
  }
}

TEST_CASE("irfft2 undoes rfft2, and leaves the spectrum as it was") {
  const auto x = counting<double>({3, 4});
  const auto spectrum = fft::rfft2(x);
  const samples before = samples_of(spectrum);
  CHECK(is_near(fft::irfft2(spectrum), samples_of(x)));
  CHECK(is_near(samples_of(spectrum), before, 0));
  CHECK(is_near({{3}, {before.values.begin(), before.values.begin() + 3}},
                {{3}, {66, -6. + 6i, -6}}, 1e-15));
}

TEST_CASE("irfft drops the imaginary parts that a real signal cannot have") {
  const auto first_of = [](int64_t count, ga::complex128 value) {
    return tabulate<ga::complex64>(count, [=](int64_t i) { return i == 0 ? value : 0; });
  };
  CHECK(holds_only(fft::irfft(first_of(4097, 8192. + 5000i)), 8192, 1, {1e-6}));
  CHECK(holds_only(fft::irfft(first_of(3, {4, not_a_number})), 4, 1, {1e-6}));
}

TEST_CASE("a NaN or a huge signal does not reach the others of a batch") {
  for (const int64_t n : {39, 64, 65}) {
    for (const float neighbour : {not_a_number, 1e30F}) {
      CAPTURE(n);
      auto signals = constant({4, n}, neighbour);
      signals(1) = 1;
      auto spectra = ga::fft::rfft(signals);
      const auto peak = [&](int64_t k) { return k == 0 ? n : 0; };
      CHECK(follows(ga::abs(spectra(1)), n / 2 + 1, peak, {0, 1e-4}));
      CHECK(follows(ga::abs(ga::fft::fft(signals)(1)), n, peak, {0, 1e-4}));
      CHECK(holds_only(ga::fft::irfft(spectra, {.n = n})(1), n, 1, {1e-5}));
    }
  }
}

TEST_CASE("a real view may start anywhere, and a transposed or broadcast one is as its copy") {
  const auto five = counting<float>(5);
  CHECK(is_near(fft::rfft(five(slice(1, _))), {{3}, {10, -2. + 2i, -2}}));
  const ga::device_array<ga::complex64> z{{1, 2}, {3, 5}};
  CHECK(is_near(fft::fft(z.T()), {{2, 2}, {4, -2, 7, -3}}));
  CHECK(is_near(fft::fft(ga::broadcast_to(z(0), {2, 2})), {{2, 2}, {3, -1, 3, -1}}));
  CHECK(is_near(fft::fft(ga::broadcast_to(z(0), {2, 2}), {.axis = 0}), {{2, 2}, {2, 4, 0, 0}}));
}

TEST_CASE("the norm counts the padding, and an empty axis can be padded") {
  const ga::device_array<double> three{3};
  CHECK(is_near(fft::rfft(three, {.n = 4, .norm = fft::norm::ortho}), {{3}, {1.5, 1.5, 1.5}}));
  CHECK(is_near(fft::fft(counting<double>({2, 0}), {.n = 2}), {{2, 2}, {0, 0, 0, 0}}));
  CHECK(holds_only(fft::irfft(counting<ga::complex64>(0), {.n = 3}), 3, 0));
}

TEST_CASE("an empty stack gives an empty result, and fftn of rank 0 its input") {
  const auto none = counting<float>({0, 6});
  CHECK(fft::rfft(none).shape() == ga::dims{0, 4});
  CHECK(fft::irfft(fft::rfft(none), {.n = 7}).shape() == ga::dims{0, 7});
  CHECK(is_near(fft::fftn(constant<float>({}, 3)), {{}, {3}}));
}

TEST_CASE(
    "float and the short floats are transformed in single precision, and integers in double") {
  using ga::complex64, ga::complex128, ga::device_array;
  static_assert(has_elements<decltype(fft::fft(device_array<float>())), complex64>);
  static_assert(has_elements<decltype(fft::irfft(device_array<complex64>())), float>);
  static_assert(has_elements<decltype(fft::hfft(device_array<complex128>())), double>);
  const auto of_half = fft::rfft(counting<ga::half>(4));
  const auto of_bytes = fft::rfft(counting<std::uint8_t>(4));
  const auto of_bools = fft::rfft(counting<bool>(4));
  static_assert(has_elements<decltype(of_half), complex64>);
  static_assert(has_elements<decltype(of_bytes), complex128>);
  static_assert(has_elements<decltype(of_bools), complex128>);
  CHECK(is_near(of_half, {{3}, {6, -2. + 2i, -2}}));
  CHECK(is_near(of_bytes, {{3}, {6, -2. + 2i, -2}}));
  CHECK(is_near(of_bools, {{3}, {3, -1, -1}}));
}

TEST_CASE("bad lengths and axes of a transform are errors that name the call") {
  const auto x = counting<float>({2, 3});
  const auto line = counting<float>(1);
  const auto point = counting<float>({});
  constexpr int64_t huge = std::numeric_limits<int64_t>::max();
  CHECK(throws<ga::value_error>([&] { return fft::fft(x, {.n = 0}); }, {"fft: ", "length 0"}));
  CHECK(throws<ga::value_error>([&] { return fft::hfft(x, {.n = -1}); }, {"hfft: ", "length -1"}));
  CHECK(throws<ga::value_error>([&] { return fft::ifft2(x, {.s = {2, -2}}); }, {"ifft2: ", "-2"}));
  CHECK(throws<ga::value_error>([&] { return fft::irfft(line); }, {"irfft: ", "no points"}));
  CHECK(throws<ga::value_error>([&] { return fft::rfft(counting<float>(0)); }, {"no points"}));
  CHECK(throws<ga::value_error>([&] { return fft::fft2(x, {.s = 4}); }, {"(4,)", "(-2, -1)"}));
  CHECK(throws<ga::index_error>([&] { return fft::ifft(x, {.axis = 2}); }, {"ifft: ", "axis 2"}));
  CHECK(throws<ga::index_error>([&] { return fft::rfft2(line); }, {"rfft2: ", "axis -2"}));
  CHECK(throws<ga::index_error>([&] { return fft::fftn(x, {.s = {1, 2, 3}}); }, {"axis -3"}));
  CHECK(throws<ga::index_error>([&] { return fft::fft(point); }, {"fft: ", "rank 0"}));
  CHECK(throws<ga::index_error>([&] { return fft::rfftn(point); }, {"rfftn: ", "no axis"}));
  CHECK(throws<ga::shape_error>([&] { return fft::rfft(x, {.n = huge}); }, {"rfft: ", "overflow"}));
}

TEST_CASE("fftfreq and rfftfreq list the frequencies of a spectrum") {
  CHECK(holds(fft::fftfreq(4, 0.5), 4, {0, 0.5, -1, -0.5}));
  CHECK(holds(fft::fftfreq(5, 0.2), 5, {0, 1, 2, -2, -1}));
  CHECK(holds(fft::fftfreq<float>(1), 1, {0}));
  CHECK(holds(fft::rfftfreq<float>(4), 3, {0, 0.25, 0.5}));
  CHECK(holds(fft::rfftfreq(5, -0.2), 3, {0, -1, -2}));
  CHECK(throws<ga::value_error>([] { return fft::fftfreq(0); }, {"fftfreq: ", "length 0"}));
  CHECK(throws<ga::value_error>([] { return fft::rfftfreq(4, 0); }, {"rfftfreq: ", "zero"}));
}

TEST_CASE("fftshift brings frequency 0 to the middle, and ifftshift takes it back") {
  const auto x = counting({2, 3});
  CHECK(holds(fft::fftshift(x), {2, 3}, {5, 3, 4, 2, 0, 1}));
  CHECK(holds(fft::ifftshift(x), {2, 3}, {4, 5, 3, 1, 2, 0}));
  CHECK(holds(fft::fftshift(x, -1), {2, 3}, {2, 0, 1, 5, 3, 4}));
  CHECK(holds(fft::ifftshift(x, {0}), {2, 3}, {3, 4, 5, 0, 1, 2}));
  CHECK(holds(fft::fftshift(counting({0, 3})), {0, 3}, {}));
  CHECK(holds(fft::fftshift(counting({})), {}, {0}));
  CHECK(throws<ga::index_error>([&] { return fft::fftshift(x, 2); }, {"fftshift: ", "axis 2"}));
}
