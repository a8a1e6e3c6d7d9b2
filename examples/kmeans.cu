// Lloyd's k-means. The distances from every point to every center are only ever a formula: one
// kernel computes them and keeps the index of the least.
#include <cstdint>
#include <exception>
#include <iostream>

#include <gpuarray/core.hpp>

namespace ga = gpuarray;

namespace {

using ga::_, ga::newaxis;

// Discs of radius 2 around the given centers, each filled evenly like the seeds of a sunflower.
ga::device_array<float> make_points(const ga::device_array<float>& centers, int per_disc) {
  const auto seed = ga::arange<double>(per_disc)(_, newaxis);
  const ga::device_array<double> quarter_turn{0, 1.5707963267948966};
  const auto offsets = 2 * ga::sqrt(seed / per_disc) * ga::cos(2.39996323 * seed - quarter_turn);
  return (centers(_, newaxis, _) + offsets).reshape({-1, 2});
}

}  // namespace

int main() try {
  const auto points = make_points({{1, 2}, {7, 3}, {3, 8}, {9, 9}}, 25000);
  ga::device_array<float> centers{{0, 0}, {4, 0}, {0, 4}, {4, 4}};
  const auto clusters = ga::arange<std::int64_t>(centers.shape(0));
  auto labels = ga::zeros<std::int64_t>(points.shape(0));

  // Formulas, not values: each use reads the centers and labels of that moment.
  const auto distances = ga::sum(ga::square(points(_, newaxis, _) - centers), 2);
  const auto is_member = labels(_, newaxis, newaxis) == clusters(_, newaxis);
  const auto sizes = ga::sum(is_member, 0);

  int steps = 0;
  for (bool moved = true; moved; ++steps) {
    labels = ga::argmin(distances, 1);
    const ga::device_array<float> means = ga::sum(is_member * points(_, newaxis, _), 0) / sizes;
    moved = !ga::allclose(means, centers, 0, 1e-4);
    centers = means;
  }

  std::cout << "converged in " << steps << " steps\n"
            << "sizes " << ga::ravel(sizes) << '\n'
            << "centers\n"
            << ga::round(centers * 100) / 100 << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
