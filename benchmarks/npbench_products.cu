// NPBench's programs of dense and sparse products.
#include <numbers>
#include <tuple>
#include <utility>

#include <gpuarray.hpp>
#include <gpuarray/sparse.hpp>

#include "npbench.hpp"

namespace npbench::products {
namespace {

constexpr double alpha = 1.5;
constexpr double beta = 1.2;

/// An update of rank two, then a product from each side.
JOB(npbench_gemver) {
  constexpr index n = sized(8000, 500);
  draws draw;
  const doubles matrix = draw({n, n});
  const doubles u = draw({2, n});
  const doubles v = draw({2, n});
  const doubles y = draw(n);
  const doubles z = draw(n);
  time_program(state, draw, [&] {
    doubles a = matrix + ga::outer(u(0), v(0)) + ga::outer(u(1), v(1));
    doubles x = ga::matmul(beta * y, a) + z;
    doubles w = ga::matmul(alpha * a, x);
    return std::tuple(std::move(a), std::move(x), std::move(w));
  });
}

JOB(npbench_gesummv) {
  constexpr index n = sized(11200, 500);
  draws draw;
  const doubles a = draw({n, n});
  const doubles b = draw({n, n});
  const doubles x = draw(n);
  time_program(state, draw, [&] {
    return std::tuple((ga::matmul(alpha * a, x) + ga::matmul(beta * b, x)).eval());
  });
}

JOB(npbench_doitgen) {
  constexpr index n = sized(270, 64);
  draws draw;
  const doubles a = draw({sized(220, 30), sized(250, 40), n});
  const doubles basis = draw({n, n});
  time_program(state, draw, [&] { return std::tuple(ga::matmul(a, basis).eval()); });
}

JOB(npbench_covariance) {
  draws draw;
  const doubles samples = draw({sized(1400, 280), sized(1200, 240)});
  time_program(state, draw, [&] { return std::tuple(ga::cov(samples, {.rowvar = false})); });
}

JOB(npbench_go_fast) {
  constexpr index n = sized(12500, 500);
  draws draw;
  const doubles a = draw({n, n});
  time_program(state, draw,
               [&] { return std::tuple((a + ga::sum(ga::tanh(ga::diagonal(a)))).eval()); });
}

/// QR by the modified method, which takes each new column out of all the later ones.
JOB(npbench_gramschmidt) {
  constexpr index n = sized(200, 60);
  draws draw;
  const doubles a = draw({sized(240, 70), n});
  time_program(state, draw, [&] {
    doubles q = a;
    auto r = ga::zeros<double>({n, n});
    for (index k = 0; k < n; ++k) {
      const slice later(k + 1, _);
      r(k, k) = ga::norm(q(_, k));
      q(_, k) /= r(k, k);
      r(k, later) = ga::matmul(q(_, k), q(_, later));
      q(_, later) -= q(_, k, newaxis) * r(k, later);
    }
    return std::tuple(std::move(q), std::move(r));
  });
}

/// A Fourier transform in passes, each of which joins `radix` shorter transforms.
JOB(npbench_stockham_fft) {
  constexpr index radix = 4;
  constexpr index n = index{1} << 2 * sized(10, 7);
  draws draw;
  const complexes x = draw.complex(n);
  const auto roots = [&](index count, index order) -> complexes {
    const double turn = -2 * std::numbers::pi / static_cast<double>(order);
    return ga::polar(1.0, turn * ga::outer(ga::arange<double>(radix), ga::arange<double>(count)));
  };
  time_program(state, draw, [&] {
    const complexes butterfly = roots(radix, radix);
    complexes y = x;
    for (index done = 1; done < n; done *= radix) {
      const auto parts = ga::swapaxes(y.reshape(done, radix, -1), 0, 1);
      const complexes turned = parts * roots(done, done * radix)(ellipsis, newaxis);
      y = ga::matmul(butterfly, turned.reshape(radix, -1));
    }
    return std::tuple(std::move(y));
  });
}

JOB(npbench_spmv) {
  constexpr index n = sized(131072, 4096);
  draws draw;
  const ga::device_array places = ga::astype<index>(draw({2, 2 * n}) * n);
  const auto a = ga::sparse::from_coo(places(0), places(1), draw(2 * n), {n, n});
  const doubles x = draw(n);
  time_program(state, draw, [&] { return std::tuple(ga::matmul(a, x).eval()); });
}

}  // namespace
}  // namespace npbench::products
