// The host's time for the first and the second run of some statements under gpuarray::jit. With
// GPUARRAY_CACHE_HOME set to a new folder, one run shows compilation and the next the disk cache.
#include <chrono>
#include <cstdio>
#include <exception>

#include <gpuarray/core.hpp>

namespace ga = gpuarray;

namespace {

template <class Statement>
void report(const char* name, Statement statement) {
  std::printf("%-16s", name);
  for (const char* const run : {"first", "second"}) {
    ga::synchronize();
    const auto start = std::chrono::steady_clock::now();
    statement();
    const ga::microseconds taken = std::chrono::steady_clock::now() - start;
    std::printf("  %s %9.3f ms", run, taken.count() / 1000);
  }
  std::printf("\n");
}

}  // namespace

int main() try {
  const auto x = ga::zeros<float>({1024, 1024});
  const auto y = ga::zeros_like(x);
  auto z = ga::zeros_like(x);
  auto totals = ga::zeros<float>(1024);
  report("vector add", [&] { z = x + y; });
  report("transposed add", [&] { z = x + y.T(); });
  report("shared parts", [&] {
    const auto d = ga::log(x / y) + ga::sqrt(y);
    z = x * ga::erf(d) - y * ga::exp(-d * d);
  });
  report("row sums", [&] { totals = ga::sum(x * y, 1); });
  report("column sums", [&] { totals = ga::sum(x, 0); });
  report("softmax", [&] { z = ga::softmax(x); });
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
