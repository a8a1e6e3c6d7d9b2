// Prices call options at five strikes by simulation, and by the Black-Scholes formula. g++ or clang
// compiles this file, and NVRTC each kernel when it is first used.
#include <cmath>
#include <exception>
#include <iostream>
#include <numbers>

#include <gpuarray.hpp>

namespace ga = gpuarray;

int main() try {
  constexpr double spot = 100;
  constexpr double rate = 0.05;
  constexpr double volatility = 0.2;
  constexpr double drift = rate - (volatility * volatility / 2);
  const double discount = std::exp(-rate);
  const auto strikes = ga::linspace<double>(80, 120, 5);

  ga::random::generator rng(1);
  const ga::device_array<double> ends =
      spot * ga::exp(drift + volatility * rng.normal<double>(1 << 22));
  const auto payoffs = ga::maximum(ends - strikes(ga::_, ga::newaxis), 0);
  const ga::device_array<double> simulated = discount * ga::mean(payoffs, 1);

  const auto normal_cdf = [](const auto& x) { return ga::erfc(-x / std::numbers::sqrt2) / 2; };
  const auto d = (ga::log(spot / strikes) + drift) / volatility;
  const ga::device_array<double> exact =
      spot * normal_cdf(d + volatility) - discount * strikes * normal_cdf(d);

  std::cout << "on " << ga::backend_name() << "\nsimulated " << simulated << "\nexact     " << exact
            << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
