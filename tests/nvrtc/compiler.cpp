// From a kernel's spelling to its code, which needs no GPU.
#include <doctest/doctest.h>

#include <string>

#include <gpuarray/core.hpp>
#include <gpuarray/jit/compiler.hpp>

#include "support/checks.hpp"
#include "support/files.hpp"

using namespace support;

namespace {

namespace jit = ga::detail::jit;

jit::spelled_kernel small_kernel() {
  using namespace ga::detail::backend;
  return jit::spelled_kernel(
      static_cast<const char*>(GPUARRAY_KERNEL(addresses_kernel, float, float).identity));
}

}  // namespace

TEST_CASE("a kernel is compiled once for each kind of GPU") {
  const scratch_file scratch("");
  const jit::disk_cache cache(scratch.folder / "kernels", 1 << 20);
  const jit::kernel_image first = jit::cached_or_compiled(small_kernel(), 80, cache);
  CHECK(first.code.starts_with("\177ELF"));
  CHECK(first.code.find(first.symbol) != std::string::npos);
  const jit::kernel_image again = jit::cached_or_compiled(small_kernel(), 80, cache);
  CHECK((again.symbol == first.symbol && again.code == first.code));

  cache.store(jit::cache_key(small_kernel(), 80), "planted\ncode");
  CHECK(jit::cached_or_compiled(small_kernel(), 80, cache).symbol == "planted");
  CHECK(jit::cached_or_compiled(small_kernel(), 75, cache).symbol == first.symbol);
}

TEST_CASE("a GPU that is newer than NVRTC gets PTX") {
  CHECK(jit::compile_kernel(small_kernel(), 990).code.find(".entry") != std::string::npos);
}

TEST_CASE("a kernel that does not compile throws with NVRTC's log") {
  jit::spelled_kernel kernel = small_kernel();
  kernel.instance = kernel.name + "<nowhere>";
  CHECK(throws<ga::device_error>([&] { return jit::compile_kernel(kernel, 80); },
                                 {"compiling a kernel", "\"nowhere\" is undefined"}));
}

TEST_CASE("an argument of another size is refused") {
  jit::spelled_kernel kernel = small_kernel();
  kernel.parameter_bytes.front() += 8;
  CHECK(throws<ga::device_error>([&] { return jit::compile_kernel(kernel, 80); },
                                 {"size of an argument", "addresses_kernel"}));
}

TEST_CASE("a spelling from an unknown compiler is refused") {
  CHECK(throws<ga::value_error>([] { return jit::spelled_kernel("kernel_spelling<...>(void)"); },
                                {"g++ or clang"}));
}
