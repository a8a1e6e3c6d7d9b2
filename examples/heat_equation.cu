// Heat spreads through a plate from two hot discs, while its edges stay cold. Each time step is
// one fused kernel over five shifted slices. Usage: heat_equation [picture.ppm]
#include <cstdint>
#include <exception>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <string>
#include <utility>

#include <gpuarray/core.hpp>

namespace ga = gpuarray;

namespace {

using ga::_, ga::newaxis, ga::slice;

// Colours temperatures from 0 to the hottest: black, red, yellow, white.
void write_picture(const std::string& path, const ga::device_array<float>& temperature) {
  const ga::device_array<float> channel_start{0, 1, 2};
  const auto level = temperature(_, _, newaxis) * (3 / ga::max(temperature).item());
  const auto pixels = (255 * ga::clip(level - channel_start, 0, 1)).astype<std::uint8_t>();

  std::ofstream file(path, std::ios::binary);
  file << "P6 " << pixels.shape(1) << ' ' << pixels.shape(0) << " 255\n";
  for (const std::uint8_t byte : pixels.to_host()) {
    file << byte;
  }
  if (!file.flush()) {
    throw std::runtime_error("cannot write " + path);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  constexpr int steps = 800;
  const auto x = ga::arange<float>(240);
  const auto y = ga::arange<float>(160)(_, newaxis);
  const auto disc = [&](float center_x, float center_y, float radius) {
    return ga::square(x - center_x) + ga::square(y - center_y) < radius * radius;
  };
  ga::device_array<float> u = 100.F * (disc(90, 95, 32) || disc(160, 55, 22));
  auto next = ga::zeros_like(u);

  const slice inner(1, -1);
  const slice before(_, -2);
  const slice after(2, _);
  for (int step = 0; step < steps; ++step) {
    const auto neighbours = u(before, inner) + u(after, inner) + u(inner, before) + u(inner, after);
    next(inner, inner) = u(inner, inner) + 0.2F * (neighbours - 4 * u(inner, inner));
    std::swap(u, next);
  }

  const std::string path = argc > 1 ? argv[1] : "heat_equation.ppm";
  write_picture(path, u);
  std::cout << std::fixed << std::setprecision(2) << "after " << steps << " steps: hottest "
            << ga::max(u).item() << ", mean " << ga::mean(u).item() << "\nwrote " << path << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
