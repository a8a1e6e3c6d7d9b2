#pragma once

// Formulas that reuse their parts or have many operands, as a user would write them. Each fills
// `out[k]` from `in[k]`. They are templates so that a program compiles only those that it calls.
#include <utility>

#include <gpuarray/core.hpp>

namespace formulas {

namespace ga = gpuarray;

/// `term(0) + term(1) + ...`
template <int Count, class Term>
auto sum_of(const Term& term) {
  return [&]<int... K>(std::integer_sequence<int, K...>) {
    return (... + term(K));
  }(std::make_integer_sequence<int, Count>{});
}

/// `step(step(... x))`
template <int Times, class Step, class X>
auto repeat(const Step& step, const X& x) {
  if constexpr (Times == 1) {
    return step(x);
  } else {
    return step(repeat<Times - 1>(step, x));
  }
}

/// The prices of a call and a put.
template <class Arrays>
void black_scholes(Arrays& out, const Arrays& in) {
  const auto& spot = in[0];
  const auto& strike = in[1];
  const auto& years = in[2];
  const auto cdf = [](const auto& d) { return 0.5F * ga::erfc(d * -0.70710678F); };
  const auto spread = 0.3F * ga::sqrt(years);
  const auto d1 = (ga::log(spot / strike) + 0.065F * years) / spread;
  const auto d2 = d1 - spread;
  const auto discounted = strike * ga::exp(-0.02F * years);
  const auto call = spot * cdf(d1) - discounted * cdf(d2);
  ga::tie(out[0], out[1]).assign(call, call - spot + discounted);
}

/// The square root of `in[1]`, from the guess `in[0]`.
template <int Steps, class Arrays>
void newton(Arrays& out, const Arrays& in) {
  const auto step = [&](const auto& x) { return x - (x * x - in[1]) / (2 * x); };
  out[0] = repeat<Steps>(step, in[0] + 0);
}

template <class Arrays>
void lorenz_rk4(Arrays& out, const Arrays& in) {
  constexpr float h = 0.01F;
  const auto fx = [](const auto& x, const auto& y) { return 10.F * (y - x); };
  const auto fy = [](const auto& x, const auto& y, const auto& z) { return x * (28.F - z) - y; };
  const auto fz = [](const auto& x, const auto& y, const auto& z) {
    return x * y - 2.6666667F * z;
  };
  const auto& x = in[0];
  const auto& y = in[1];
  const auto& z = in[2];
  const auto a1 = fx(x, y);
  const auto b1 = fy(x, y, z);
  const auto c1 = fz(x, y, z);
  const auto x2 = x + h / 2 * a1;
  const auto y2 = y + h / 2 * b1;
  const auto z2 = z + h / 2 * c1;
  const auto a2 = fx(x2, y2);
  const auto b2 = fy(x2, y2, z2);
  const auto c2 = fz(x2, y2, z2);
  const auto x3 = x + h / 2 * a2;
  const auto y3 = y + h / 2 * b2;
  const auto z3 = z + h / 2 * c2;
  const auto a3 = fx(x3, y3);
  const auto b3 = fy(x3, y3, z3);
  const auto c3 = fz(x3, y3, z3);
  const auto x4 = x + h * a3;
  const auto y4 = y + h * b3;
  const auto z4 = z + h * c3;
  ga::tie(out[0], out[1], out[2])
      .assign(x + h / 6 * (a1 + 2 * a2 + 2 * a3 + fx(x4, y4)),
              y + h / 6 * (b1 + 2 * b2 + 2 * b3 + fy(x4, y4, z4)),
              z + h / 6 * (c1 + 2 * c2 + 2 * c3 + fz(x4, y4, z4)));
}

/// The collision step on the D2Q9 lattice.
template <class Arrays>
void lattice_boltzmann(Arrays& out, const Arrays& f) {
  const auto rho = f[0] + f[1] + f[2] + f[3] + f[4] + f[5] + f[6] + f[7] + f[8];
  const auto ux = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) / rho;
  const auto uy = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) / rho;
  const auto usq = 1.5F * (ux * ux + uy * uy);
  const auto relax = [&](int k, float weight, const auto& cu) {
    return f[k] + 1.2F * (weight * rho * (1 + 3 * cu + 4.5F * cu * cu - usq) - f[k]);
  };
  const float side = 1.F / 9;
  const float corner = 1.F / 36;
  ga::tie(out[0], out[1], out[2], out[3], out[4], out[5], out[6], out[7], out[8])
      .assign(f[0] + 1.2F * (4.F / 9 * rho * (1 - usq) - f[0]), relax(1, side, ux),
              relax(2, side, uy), relax(3, side, -ux), relax(4, side, -uy),
              relax(5, corner, ux + uy), relax(6, corner, uy - ux), relax(7, corner, -ux - uy),
              relax(8, corner, ux - uy));
}

/// The same on the D3Q19 lattice.
template <class Arrays>
void d3q19(Arrays& out, const Arrays& f) {
  const auto rho = sum_of<19>([&](int k) -> decltype(auto) { return f[k]; });
  const auto ux = (f[1] - f[2] + f[7] - f[8] + f[9] - f[10] + f[11] - f[12] + f[13] - f[14]) / rho;
  const auto uy = (f[3] - f[4] + f[7] - f[8] - f[9] + f[10] + f[15] - f[16] + f[17] - f[18]) / rho;
  const auto uz =
      (f[5] - f[6] + f[11] - f[12] - f[13] + f[14] + f[15] - f[16] - f[17] + f[18]) / rho;
  const auto usq = 1.5F * (ux * ux + uy * uy + uz * uz);
  const auto relax = [&](int k, float weight, const auto& cu) {
    return f[k] + 1.2F * (weight * rho * (1 + 3 * cu + 4.5F * cu * cu - usq) - f[k]);
  };
  const float face = 1.F / 18;
  const float edge = 1.F / 36;
  ga::tie(out[0], out[1], out[2], out[3], out[4], out[5], out[6], out[7], out[8], out[9], out[10],
          out[11], out[12], out[13], out[14], out[15], out[16], out[17], out[18])
      .assign(f[0] + 1.2F * (1.F / 3 * rho * (1 - usq) - f[0]), relax(1, face, ux),
              relax(2, face, -ux), relax(3, face, uy), relax(4, face, -uy), relax(5, face, uz),
              relax(6, face, -uz), relax(7, edge, ux + uy), relax(8, edge, -ux - uy),
              relax(9, edge, ux - uy), relax(10, edge, uy - ux), relax(11, edge, ux + uz),
              relax(12, edge, -ux - uz), relax(13, edge, ux - uz), relax(14, edge, uz - ux),
              relax(15, edge, uy + uz), relax(16, edge, -uy - uz), relax(17, edge, uy - uz),
              relax(18, edge, uz - uy));
}

/// `u` and `v` have one type, so types alone cannot tell them apart.
template <class Arrays>
auto two_squares(const Arrays& in) {
  const auto u = ga::erfc(ga::log(in[0]) / in[2]);
  const auto v = ga::erfc(ga::log(in[1]) / in[2]);
  return u * u + v * v;
}

template <class Arrays>
void two_names(Arrays& out, const Arrays& in) {
  out[0] = two_squares(in);
}

template <class Arrays>
void sum_of_64(Arrays& out, const Arrays& in) {
  out[0] = sum_of<64>([&](int k) -> decltype(auto) { return in[k]; });
}

/// Every point of a stencil has a weight of its own, so that a check notices any two swapped.
GPUARRAY_FN constexpr float stencil_weight(int point) { return static_cast<float>(point + 1) / 64; }

/// The weighted sum over `Width` cubed neighbours, for the interior of a cube.
template <int Width, class Arrays>
void stencil(Arrays& out, const Arrays& in) {
  const auto from = [&](int first) { return ga::slice(first, first + in[0].shape(0) - Width + 1); };
  const ga::slice inner = from(Width / 2);
  out[0](inner, inner, inner) = sum_of<Width * Width * Width>([&](int k) {
    return stencil_weight(k) *
           in[0](from(k / Width / Width), from(k / Width % Width), from(k % Width));
  });
}

template <class Arrays>
void pendulum_rk4(Arrays& out, const Arrays& in) {
  constexpr float h = 0.05F;
  const auto pull = [](const auto& x, const auto& v) { return -9.81F * ga::sin(x) - 0.1F * v; };
  const auto& angle = in[0];
  const auto& v1 = in[1];
  const auto a1 = pull(angle, v1);
  const auto v2 = v1 + h / 2 * a1;
  const auto a2 = pull(angle + h / 2 * v1, v2);
  const auto v3 = v1 + h / 2 * a2;
  const auto a3 = pull(angle + h / 2 * v2, v3);
  const auto v4 = v1 + h * a3;
  const auto a4 = pull(angle + h * v3, v4);
  ga::tie(out[0], out[1])
      .assign(angle + h / 6 * (v1 + 2 * (v2 + v3) + v4), v1 + h / 6 * (a1 + 2 * (a2 + a3) + a4));
}

/// The rates stay short of chaos, which would magnify differences in rounding.
template <class Arrays>
void logistic_12(Arrays& out, const Arrays& in) {
  const auto rate = in[1] + 1.75F;
  out[0] = repeat<12>([&](const auto& x) { return rate * x * (1 - x); }, in[0] / 2);
}

template <class X>
auto gelu(const X& x) {
  const auto cube = x * x * x;
  const auto inner = 0.79788456F * (x + 0.044715F * cube);
  return 0.5F * x * (1 + ga::tanh(inner));
}

}  // namespace formulas
