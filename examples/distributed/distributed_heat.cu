// The heat equation on a plate that is cut into bands of rows, one for each MPI rank. Before each
// step, neighbours exchange the row at their border. Usage: mpirun -n 4 distributed_heat [SIDE]
#include <cstdint>
#include <exception>
#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <string>
#include <utility>

#include <gpuarray/distributed.hpp>

namespace ga = gpuarray;
using ga::_, ga::newaxis, ga::slice;

namespace {

constexpr int steps = 200;

/// Solves for rows `first` to `last` of the plate. The row on either side of them is a cold edge,
/// unless `exchange` fills it from a neighbour.
template <class Exchange>
ga::device_array<float> solve(std::int64_t side, std::int64_t first, std::int64_t last,
                              const Exchange& exchange) {
  const auto x = ga::arange<float>(-1, side + 1) / side - 0.4F;
  const auto y = (ga::arange<float>(first - 1, last + 1) / side - 0.55F)(_, newaxis);
  ga::device_array<float> u = 100.F * (ga::square(x) + ga::square(y) < 0.1F);
  auto next = ga::zeros_like(u);

  const slice inner(1, -1);
  const slice before(_, -2);
  const slice after(2, _);
  for (int step = 0; step < steps; ++step) {
    exchange(u);
    next(inner, inner) =
        0.25F * (u(before, inner) + u(after, inner) + u(inner, before) + u(inner, after));
    std::swap(u, next);
  }
  return u(inner, inner);
}

bool run(ga::communicator& world, std::int64_t side) {
  if (side < world.size()) throw std::invalid_argument("SIDE must be at least the number of ranks");
  const int above = world.rank() > 0 ? world.rank() - 1 : ga::no_rank;
  const int below = world.rank() + 1 < world.size() ? world.rank() + 1 : ga::no_rank;
  const std::int64_t first = side * world.rank() / world.size();
  const std::int64_t last = side * (world.rank() + 1) / world.size();

  const auto band = solve(side, first, last, [&](auto& u) {
    world.send_receive(u(1), above, u(-1), below);
    world.send_receive(u(-2), below, u(0), above);
    world.check_agreement(false);  // later steps repeat the first
  });
  world.check_agreement(true);

  // A real job would be too large for this check.
  const auto whole = solve(side, 0, side, [](auto& /*u*/) {});
  ga::device_array differences = ga::count_nonzero(band != whole(slice(first, last)));
  ga::device_array heat = ga::sum(band.astype<double>());
  world.all_reduce(differences);
  world.all_reduce(heat);
  if (world.rank() == 0) {
    std::cout << world.size() << " ranks on the " << ga::backend_name() << " back end, over "
              << world.transport() << "\nmean temperature " << std::fixed << std::setprecision(2)
              << (heat / (side * side)).item()
              << "\ncells that differ from one process's result: " << differences << '\n';
  }
  return differences.item() == 0;
}

}  // namespace

int main(int argc, char** argv) {
  int granted = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &granted);  // lets any one thread call
  try {
    ga::communicator world(MPI_COMM_WORLD);
    if (!run(world, argc > 1 ? std::stoll(argv[1]) : 250)) MPI_Abort(MPI_COMM_WORLD, 1);
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\nUsage: distributed_heat [SIDE]\n";
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
