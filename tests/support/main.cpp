#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>
#include <string_view>

#include <gpuarray/core.hpp>

// clang's OpenMP runtime leaks when the number of threads changes.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const char* __lsan_default_suppressions() { return "leak:libomp.so"; }

int main(int argc, char** argv) {
  // Fresh memory is often zero by luck, which would hide an element that nothing wrote.
  const char* const poison = std::getenv("GPUARRAY_POISON");
  gpuarray::detail::settings().poison = poison == nullptr || std::string_view(poison) != "0";
  const int status = doctest::Context(argc, argv).run();
  // Leak checkers would report the memory that the pools still cache.
  gpuarray::detail::ignoring_errors(gpuarray::trim_memory);
  return status;
}
