// One fault for each tool of compute-sanitizer. tests/sanitize.sh runs them and wants each
// reported, which shows that its options have not blinded the tool.
#include <gpuarray/interop/launch.hpp>

#include "support/checks.hpp"
#include "support/faulty_kernels.hpp"

using namespace gpuarray::planted;

namespace {

void run(void (*kernel)(int*)) {
  auto a = ga::empty<int>(64);
  ga::launch(kernel, 1, 64, a);
  ga::synchronize();
}

}  // namespace

TEST_CASE("a planted fault for memcheck (run by tests/sanitize.sh)" * doctest::skip()) {
  run(write_past_the_end<int>);
}

TEST_CASE("a planted fault for initcheck (run by tests/sanitize.sh)" * doctest::skip()) {
  run(read_unwritten<int>);
}

TEST_CASE("a planted fault for racecheck (run by tests/sanitize.sh)" * doctest::skip()) {
  run(omit_the_barrier<int>);
}

TEST_CASE("a planted fault for synccheck (run by tests/sanitize.sh)" * doctest::skip()) {
  run(wait_outside_the_mask<int>);
}
