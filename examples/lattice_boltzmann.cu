// A fluid flows past a cylinder and sheds a street of vortices, by the lattice Boltzmann method
// (D2Q9) on a periodic grid. The collision is written with named parts, as on paper, and is one
// kernel that computes each of them once. Usage: lattice_boltzmann [picture.ppm]
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <string>

#include <gpuarray.hpp>

namespace ga = gpuarray;

namespace {

using ga::_, ga::newaxis;

using field = ga::device_array<double>;
using mask = ga::device_array<bool>;

// How much of each cell's fluid rests, or moves to each of its eight neighbours.
using populations = std::array<field, 9>;

struct direction {
  int x;
  int y;
  double weight;
  std::size_t opposite;
};

constexpr std::array<direction, 9> directions{{{0, 0, 4.0 / 9, 0},
                                               {1, 0, 1.0 / 9, 3},
                                               {0, 1, 1.0 / 9, 4},
                                               {-1, 0, 1.0 / 9, 1},
                                               {0, -1, 1.0 / 9, 2},
                                               {1, 1, 1.0 / 36, 7},
                                               {-1, 1, 1.0 / 36, 8},
                                               {-1, -1, 1.0 / 36, 5},
                                               {1, -1, 1.0 / 36, 6}}};

// Lengths are in cells, and times in steps.
constexpr int width = 320;
constexpr int height = 90;
constexpr int steps = 2400;
constexpr double radius = 7;
constexpr double speed = 0.12;
constexpr double reynolds_number = 140;
constexpr double viscosity = speed * 2 * radius / reynolds_number;
constexpr double relaxation = 1 / (3 * viscosity + 0.5);

// The population that a fluid in balance has in one direction.
auto equilibrium(const direction& d, const auto& density, const auto& ux, const auto& uy,
                 const auto& speed_squared) {
  auto along = 3 * (d.x * ux + d.y * uy);
  return d.weight * density * (1 + along + 0.5 * along * along - 1.5 * speed_squared);
}

// The fluid relaxes towards its equilibrium, and what has entered the cylinder bounces back.
void collide(populations& f, const mask& solid) {
  auto density = f[0] + f[1] + f[2] + f[3] + f[4] + f[5] + f[6] + f[7] + f[8];
  auto ux = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) / density;
  auto uy = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) / density;
  auto speed_squared = ux * ux + uy * uy;
  const auto next = [&](std::size_t k) {
    auto balanced = equilibrium(directions[k], density, ux, uy, speed_squared);
    return ga::where(solid, f[directions[k].opposite], f[k] + relaxation * (balanced - f[k]));
  };
  ga::tie(f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7], f[8])
      .assign(next(0), next(1), next(2), next(3), next(4), next(5), next(6), next(7), next(8));
}

// Each population moves on by one cell, and around the edges.
void stream(populations& f) {
  for (std::size_t k = 1; k < f.size(); ++k) {
    f[k] = ga::roll(f[k], {directions[k].y, directions[k].x}, {0, 1});
  }
}

// The sum of the populations, each times weight(its direction).
template <class Weight>
field moment(const populations& f, Weight weight) {
  auto total = ga::zeros_like(f[0]);
  for (std::size_t k = 0; k < f.size(); ++k) total += weight(directions[k]) * f[k];
  return total;
}

field density_of(const populations& f) {
  return moment(f, [](const direction& /*d*/) { return 1; });
}

field velocity_of(const populations& f, int direction::* axis) {
  return moment(f, [axis](const direction& d) { return d.*axis; }) / density_of(f);
}

// Vortices are red or blue by their sense, on white, and the cylinder is black.
void write_picture(const std::string& path, const field& ux, const field& uy, const mask& solid) {
  const field vorticity =
      (ga::roll(uy, -1, 1) - ga::roll(uy, 1, 1) - ga::roll(ux, -1, 0) + ga::roll(ux, 1, 0)) / 2;
  const field fades_if_positive{0, 0.8, 1};
  const field fades_if_negative{1, 0.6, 0};
  const auto level = ga::clip(vorticity(_, _, newaxis) * (radius / speed), -1, 1);
  const auto fading = level * ga::where(level > 0, fades_if_positive, -fades_if_negative);
  const auto pixels = ga::where(solid(_, _, newaxis), 0, 255 * (1 - fading)).astype<std::uint8_t>();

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
  const auto x = ga::arange<double>(width) - width / 8;
  const auto y = ga::arange<double>(height)(_, newaxis) - height / 2;
  const mask solid = ga::square(x) + ga::square(y) < radius * radius;

  // A sideways push behind the cylinder breaks the symmetry, so that shedding starts at once.
  field ux = speed * !solid;
  field uy = ux * ga::exp(-(ga::square(x - 3 * radius) + ga::square(y)) / (4 * radius * radius));
  populations f;
  for (std::size_t k = 0; k < f.size(); ++k) {
    f[k] = equilibrium(directions[k], 1, ux, uy, ux * ux + uy * uy);
  }

  const double mass = ga::sum(density_of(f)).item();
  std::cout << "kernels in a collision: " << ga::profile([&] { collide(f, solid); }).launches();
  for (int step = 0; step < steps; ++step) {
    stream(f);
    collide(f, solid);
  }
  const double drift = std::abs(ga::sum(density_of(f)).item() / mass - 1);

  ux = ga::where(solid, 0, velocity_of(f, &direction::x));
  uy = ga::where(solid, 0, velocity_of(f, &direction::y));
  const std::string path = argc > 1 ? argv[1] : "lattice_boltzmann.ppm";
  write_picture(path, ux, uy, solid);
  std::cout << std::fixed << std::setprecision(3) << "\nafter " << steps << " steps: mean speed "
            << ga::mean(ux).item() << ", fastest sideways " << ga::max(ga::abs(uy)).item()
            << std::scientific << std::setprecision(1) << "\nrelative drift of the mass: " << drift
            << "\nwrote " << path << '\n';
  if (std::isnan(drift) || drift > 1e-11) {
    throw std::runtime_error("the mass is not conserved");
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
