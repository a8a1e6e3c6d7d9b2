// Lists each device with all its attributes, and how much of its memory is free.
#include <iostream>

#include <gpuarray/core.hpp>

namespace ga = gpuarray;

int main() try {
  std::cout << "device_query on the " << ga::backend_name() << " back end\n";

  for (const ga::device_info& device : ga::devices()) {
    std::cout << device;

    const ga::device_scope on(device.index);  // Free memory is a fact about the current device.
    const auto [free, total] = ga::memory_info();
    std::cout << "  free memory: " << (free >> 20) << " MiB (" << 100 * free / total << "%)\n";
  }
} catch (const ga::error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
