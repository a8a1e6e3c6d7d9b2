#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <gpuarray/core.hpp>

int main(int argc, char** argv) {
  // Fresh memory is often zero by luck, which would hide an element that nothing wrote.
  gpuarray::detail::settings().poison = true;
  const int status = doctest::Context(argc, argv).run();
  // Leak checkers would report the memory that the pools still cache.
  gpuarray::detail::ignoring_errors(gpuarray::trim_memory);
  return status;
}
