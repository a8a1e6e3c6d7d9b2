#pragma once

// The formulas again by hand, each as a step for one element. A back end's `each_element` runs it.
#include <cmath>
#include <type_traits>

#include <gpuarray/support/config.hpp>

#ifdef GPUARRAY_BACKEND_CUDA
#include "cuda/formula_kernels.hpp"
#else
#include "cpu/formula_loops.hpp"
#endif

namespace baseline {

/// Writes `out[k]` from `in[k]`, which are contiguous and of one size.
template <class Step, class Arrays>
void run(Arrays& out, const Arrays& in) {
  addresses<std::remove_pointer_t<decltype(out[0].data())>, Step> at{};
  for (int k = 0; k < Step::outputs; ++k) at.out[k] = out[k].data();
  for (int k = 0; k < Step::inputs; ++k) at.in[k] = in[k].data();
  each_element(at, in[0].size());
}

struct black_scholes : arity<3, 2> {
  template <class T>
  GPUARRAY_DEVICE static void step(T* out, const T* in) {
    const T spread = 0.3F * std::sqrt(in[2]);
    const T d1 = (std::log(in[0] / in[1]) + 0.065F * in[2]) / spread;
    const T discounted = in[1] * std::exp(-0.02F * in[2]);
    out[0] = 0.5F * (in[0] * std::erfc(d1 * -0.70710678F) -
                     discounted * std::erfc((d1 - spread) * -0.70710678F));
    out[1] = out[0] - in[0] + discounted;
  }
};

template <int Steps>
struct newton : arity<2, 1> {
  GPUARRAY_DEVICE static void step(float* out, const float* in) {
    float x = in[0];
    for (int k = 0; k < Steps; ++k) x -= (x * x - in[1]) / (2 * x);
    out[0] = x;
  }
};

/// One Runge-Kutta step of `System`, which gives the step's length `h` and the `slope` of a state.
template <class System, int Size>
struct rk4 : arity<Size, Size> {
  GPUARRAY_DEVICE static void step(float* out, const float* in) {
    constexpr float h = System::h;
    float k[4][Size];
    float at[Size];
    System::slope(k[0], in);
    for (int i = 0; i < Size; ++i) at[i] = in[i] + h / 2 * k[0][i];
    System::slope(k[1], at);
    for (int i = 0; i < Size; ++i) at[i] = in[i] + h / 2 * k[1][i];
    System::slope(k[2], at);
    for (int i = 0; i < Size; ++i) at[i] = in[i] + h * k[2][i];
    System::slope(k[3], at);
    for (int i = 0; i < Size; ++i) {
      out[i] = in[i] + h / 6 * (k[0][i] + 2 * (k[1][i] + k[2][i]) + k[3][i]);
    }
  }
};

struct lorenz : rk4<lorenz, 3> {
  static constexpr float h = 0.01F;

  GPUARRAY_DEVICE static void slope(float* out, const float* at) {
    out[0] = 10 * (at[1] - at[0]);
    out[1] = at[0] * (28 - at[2]) - at[1];
    out[2] = at[0] * at[1] - 2.6666667F * at[2];
  }
};

struct pendulum : rk4<pendulum, 2> {
  static constexpr float h = 0.05F;

  GPUARRAY_DEVICE static void slope(float* out, const float* at) {
    out[0] = at[1];
    out[1] = -9.81F * std::sin(at[0]) - 0.1F * at[1];
  }
};

/// Moves a population `f` towards its equilibrium, where `cu` is the flow along its direction.
GPUARRAY_DEVICE float relax(float f, float share, float cu, float usq) {
  return f + 1.2F * (share * (1 + 3 * cu + 4.5F * cu * cu - usq) - f);
}

struct d2q9 : arity<9, 9> {
  GPUARRAY_DEVICE static void step(float* out, const float* f) {
    const float rho = f[0] + f[1] + f[2] + f[3] + f[4] + f[5] + f[6] + f[7] + f[8];
    const float x = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) / rho;
    const float y = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) / rho;
    const float usq = 1.5F * (x * x + y * y);
    const float cu[] = {x, y, -x, -y, x + y, y - x, -x - y, x - y};
    out[0] = relax(f[0], 4.F / 9 * rho, 0, usq);
    for (int k = 1; k < 9; ++k) {
      out[k] = relax(f[k], (k < 5 ? 1.F / 9 : 1.F / 36) * rho, cu[k - 1], usq);
    }
  }
};

struct d3q19 : arity<19, 19> {
  GPUARRAY_DEVICE static void step(float* out, const float* f) {
    float rho = f[0];
    float net[9];  // Directions 2k + 1 and 2k + 2 are opposite.
    for (int k = 0; k < 9; ++k) {
      rho += f[2 * k + 1] + f[2 * k + 2];
      net[k] = f[2 * k + 1] - f[2 * k + 2];
    }
    const float x = (net[0] + net[3] + net[4] + net[5] + net[6]) / rho;
    const float y = (net[1] + net[3] - net[4] + net[7] + net[8]) / rho;
    const float z = (net[2] + net[5] - net[6] + net[7] - net[8]) / rho;
    const float usq = 1.5F * (x * x + y * y + z * z);
    const float cu[] = {x, y, z, x + y, x - y, x + z, x - z, y + z, y - z};
    out[0] = relax(f[0], 1.F / 3 * rho, 0, usq);
    UNROLLED
    for (int k = 0; k < 9; ++k) {
      const float share = (k < 3 ? 1.F / 18 : 1.F / 36) * rho;
      out[2 * k + 1] = relax(f[2 * k + 1], share, cu[k], usq);
      out[2 * k + 2] = relax(f[2 * k + 2], share, -cu[k], usq);
    }
  }
};

struct two_names : arity<3, 1> {
  GPUARRAY_DEVICE static void step(float* out, const float* in) {
    const float u = std::erfc(std::log(in[0]) / in[2]);
    const float v = std::erfc(std::log(in[1]) / in[2]);
    out[0] = u * u + v * v;
  }
};

struct sum_of_64 : arity<64, 1> {
  GPUARRAY_DEVICE static void step(float* out, const float* in) {
    out[0] = in[0];
    UNROLLED
    for (int k = 1; k < inputs; ++k) out[0] += in[k];
  }
};

struct logistic_12 : arity<2, 1> {
  GPUARRAY_DEVICE static void step(float* out, const float* in) {
    float x = in[0] / 2;
    for (int k = 0; k < 12; ++k) x = (in[1] + 1.75F) * x * (1 - x);
    out[0] = x;
  }
};

struct gelu : arity<1, 1> {
  GPUARRAY_DEVICE static void step(float* out, const float* in) {
    const float x = in[0];
    out[0] = 0.5F * x * (1 + std::tanh(0.79788456F * (x + 0.044715F * x * x * x)));
  }
};

}  // namespace baseline
