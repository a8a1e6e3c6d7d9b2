// Fifty processes return from main with work pending, and with globals that outlive CUDA.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <optional>

#include <gpuarray/core.hpp>

namespace ga = gpuarray;

namespace {

ga::device_array<float> product;
ga::pinned_array<float> pinned;
ga::managed_array<float> managed;
std::optional<ga::stream> stream;
std::optional<ga::graph> graph;

int leave_work_pending() {
  const auto a = ga::ones<float>({256, 256});
  product = ga::matmul(a, a);
  if (product(0, 0).item() != 256) return 1;
  managed = a;
  graph.emplace([&] { product = ga::matmul(a, a); });
  const ga::stream_scope scope(stream.emplace());
  graph->launch();
  pinned = product;
  return 0;
}

}  // namespace

int main() {
  constexpr int runs = 50;
  constexpr int at_once = 5;
  int clean = 0;
  for (int started = 0; started < runs; started += at_once) {
    for (int k = 0; k < at_once; ++k) {
      if (fork() == 0) return leave_work_pending();
    }
    for (int status = 0; wait(&status) > 0;) clean += status == 0 ? 1 : 0;
  }
  std::printf("%d of %d runs exited cleanly\n", clean, runs);
  return clean == runs ? 0 : 1;
}
