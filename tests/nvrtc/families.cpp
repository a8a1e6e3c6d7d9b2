// Asks for every kernel that stands on no CUB, and for the library's functors. It is compiled but
// not run: compile_kernels hands what it asks for to NVRTC.
#include <cstdint>

#include <gpuarray.hpp>
#include <gpuarray/fft.hpp>
#include <gpuarray/linalg.hpp>
#include <gpuarray/nn.hpp>
#include <gpuarray/sparse.hpp>

namespace families {

namespace ga = gpuarray;
using ga::_;
using floats = ga::device_array<float>;
using ints = ga::device_array<std::int64_t>;
using complexes = ga::device_array<ga::complex64>;

void elementwise(floats& a, const floats& b, ints& i, ga::device_array<ga::half>& h) {
  a = b.T() + ga::pow(a, b) * ga::sqrt(a) / ga::rsqrt(b) - ga::hypot(a, b);
  a = ga::cbrt(
      ga::exp2(ga::expm1(ga::log2(ga::log10(ga::log1p(ga::erf(ga::erfc(ga::lgamma(a)))))))));
  a = ga::tan(ga::asin(
      ga::acos(ga::atan(ga::sinh(ga::cosh(ga::tanh(ga::asinh(ga::acosh(ga::atanh(a))))))))));
  a = ga::floor(ga::ceil(ga::trunc(ga::round(ga::sinc(ga::gelu(ga::sigmoid(ga::sign(a))))))));
  a = ga::where(ga::signbit(a) || ga::isclose(a, b), ga::fmod(a, b),
                ga::atan2(a, b) % ga::logaddexp(a, b));
  h = ga::nextafter(ga::nan_to_num(h), ga::ldexp(h, i));
  i = ga::clip(ga::floor_divide(i << 2, ~i), 0, 9) + a.astype<std::uint8_t>();
}

void shared_parts(floats& a, floats& b) {
  auto u = ga::exp(a);
  auto v = ga::exp(b);
  ga::tie(a, b).assign(u * u + v, u - v * v);
  a = a + b + a + b + a + b + a + b + a + b + a + b + a + b + a + b + a + b;
}

void moves(floats& a, const floats& b, const ints& i) {
  a = ga::roll(ga::lazy(b), 1, 0) + ga::pad(ga::lazy(b), 1) + b(i);
  a = ga::roll(ga::lazy(b), 1) + ga::roll(ga::lazy(b), 2) + ga::roll(ga::lazy(b), 3);
  a = ga::concatenate({a, b});
  a(i) = b;
  a(i) *= b;
  ga::add_at(a, i, b);
}

void reductions(floats& a, floats& b, ints& i) {
  ga::tie(a, b).assign(ga::max(a), ga::var(a));
  i = ga::argmax(a, 1) + ga::reduce(i, ga::bit_or<>{}, 0);
  a = ga::min(a(_, ga::newaxis) + b, 1);
  a = ga::softmax(b);
  a = ga::nanvar(b);
}

void products(floats& a, const floats& b, ints& i, const ga::sparse::csr_matrix<float>& sparse) {
  a = ga::relu(ga::matmul(a, b) + b);
  a = ga::matmul(ga::nn::rms_norm(a, b), b);
  i = ga::matmul(i, i);
  a = ga::cross(a, b) + ga::convolve(a, b) + ga::polyval(a, b);
  a = ga::matmul(sparse, b);
}

void attention(ga::device_array<ga::bfloat16>& q) { q = ga::nn::attention(q, q, q); }

void making(floats& a, ints& i, ga::random::generator& rng) {
  a = ga::geomspace<float>(1, 2, 3) + ga::hanning<float>(3) + ga::arange<float>(3);
  a = rng.normal<float>(3) + rng.uniform<float>(3) + rng.gamma<float>(3, 2, 1);
  i = rng.permutation(3) + rng.integers<std::int64_t>(3, 0, 9) + rng.poisson<std::int64_t>(3, 2);
}

void statistics(floats& a, ints& i, ga::device_array<double>& d) {
  i = ga::histogram(a, 9, 0, 1) + ga::digitize(a, a);
  a = ga::gradient(a) + ga::trapezoid(a);
  d = ga::interp(a, a, a);
}

void complex_numbers(complexes& z, floats& a) {
  z = ga::pow(ga::tan(ga::acosh(ga::atanh(ga::cos(ga::sin(z))))), ga::conj(z)) / ga::polar(a, a);
  a = ga::fft::irfft(ga::fft::fft(a), {.norm = ga::fft::norm::ortho}) + ga::angle(z);
}

void solvers(floats& a, const floats& b) {
  namespace linalg = ga::linalg;
  a = linalg::solve(a, b) + linalg::cholesky(a) + linalg::det(a) + linalg::vector_norm(a, 3);
  a = linalg::qr(a).q + linalg::eigh(a).eigenvalues + linalg::svd(a).s;
  a = linalg::solve_tridiagonal(b, b, b, a);
}

}  // namespace families
