// One sum three ways: on the host, with explicit copies, and in managed memory.
#include <cstdint>
#include <iostream>
#include <span>
#include <vector>

#include <gpuarray/core.hpp>

namespace ga = gpuarray;

constexpr std::uint32_t n = 100000;

void fill(std::span<float> a, std::span<float> b) {
  for (std::uint32_t i = 0; i < n; ++i) {
    a[i] = static_cast<float>(i);
    b[i] = static_cast<float>(static_cast<std::int32_t>(i * i));
  }
}

void report(const char* way, std::span<const float> c) {
  float total = 0;
  for (const float value : c) total += value;
  std::cout << way << ": " << static_cast<std::int64_t>(total) << '\n';
}

int main() try {
  std::cout << "unified_memory on the " << ga::backend_name() << " back end\n";

  std::vector<float> a(n);
  std::vector<float> b(n);
  std::vector<float> c(n);
  fill(a, b);
  for (std::uint32_t i = 0; i < n; ++i) c[i] = a[i] + b[i];
  report("on the host", c);

  report("with copies", (ga::to_device(a) + ga::to_device(b)).to_host());

  // Each array moves in one transfer before the side that needs it starts, so no page faults.
  ga::managed_array<float> x(n);
  ga::managed_array<float> y(n);
  fill(x.host(), y.host());
  const ga::managed_array<float> z = x + y;
  report("in managed memory", z.host());
} catch (const ga::error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
