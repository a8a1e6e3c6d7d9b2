// Sends a matrix to the device, doubles it in place and prints it.
#include <iostream>

#include <gpuarray/core.hpp>

namespace ga = gpuarray;

int main() try {
  std::cout << "doublify on the " << ga::backend_name() << " back end\n";

  ga::device_array<float> a{{-1.4181806F, -1.0551018F, -0.00773647F, 1.7427331F},
                            {0.34343663F, -0.28739807F, 0.42590174F, 0.4297826F},
                            {-0.1457469F, 0.20598535F, 0.84063685F, 0.49176353F},
                            {-0.8859098F, -0.43639514F, 1.8323126F, -1.5600418F}};
  std::cout << "original:\n" << a << '\n';

  a *= 2;  // One kernel, and no temporary.
  std::cout << "doubled:\n" << a << '\n';
} catch (const ga::error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
