// A .cpp file, since source_module needs no nvcc.
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <gpuarray/interop/interop.hpp>

#include "support/checks.hpp"

using namespace support;

namespace {

constexpr const char* source = R"(
  struct line { float slope; float offset; char unused; };
  __global__ void doublify(float* a) { a[threadIdx.x + 4 * threadIdx.y] *= 2; }
  extern "C" __global__ void f(float* out, const float* in, line by, bool negate, short shift) {
    out[threadIdx.x] = (negate ? -1 : 1) * (in[threadIdx.x] * by.slope + by.offset) + shift;
  }
  namespace inner {
  template <class T> __global__ void fill(T* a, T value) { a[threadIdx.x] = value * FACTOR; }
  template __global__ void fill<double>(double*, double);
  }
  __global__ void nothing() {}
  __global__ void twin(int*) {}
  __global__ void twin(float*) {})";

struct line {
  float slope;
  float offset;
  char unused;
};

ga::source_module compiled() { return ga::source_module(source, {"-DFACTOR=10"}); }

}  // namespace

TEST_CASE("signatures are read from the compiler's output, which needs no GPU") {
  using sizes = std::vector<std::size_t>;
  for (const int gpu : {75, 90, 999}) {
    const auto code = ga::detail::compile({"test", source, {"-DFACTOR=10"}}, gpu);
    CHECK(code.machine_code.empty() == (gpu == 999));
    const auto kernels = ga::detail::kernels_in(code.ptx);
    const auto sizes_of = [&](const char* name) -> std::optional<sizes> {
      for (const auto& kernel : kernels) {
        if (kernel.name == name) return kernel.parameter_bytes;
      }
      return {};
    };
    CHECK(kernels.size() == 6);
    CHECK(sizes_of("doublify") == sizes{8});
    CHECK(sizes_of("f") == sizes{8, 8, 12, 1, 2});
    CHECK(sizes_of("inner::fill<double>") == sizes{8, 8});
    CHECK(sizes_of("nothing") == sizes{});
  }
}

TEST_CASE("kernels are found by their names in the source") {
  const ga::source_module module = compiled();
  auto a = counting<float>({4, 4});
  CHECK(is_one_kernel([&] { module.kernel("doublify")(dim3{1}, dim3{4, 4, 1}, a); }));
  CHECK(follows(a, {4, 4}, [](int64_t i) { return 2 * i; }));

  auto out = ga::zeros<float>(4);
  module.kernel("f")(1, 4, out, std::as_const(a)(1), line{2, 1, 0}, true, std::int16_t{100});
  CHECK(holds(out, 4, {83, 79, 75, 71}));

  auto b = ga::zeros<double>(3);
  std::thread([&] { module.kernel("inner::fill<double>")(1, 3, b, 0.5); }).join();
  CHECK(holds_only(b, 3, 5));
  CHECK_NOTHROW(module.kernel("nothing")(1, 1));

  CHECK(throws<ga::value_error>([&] { return module.kernel("triplify"); },
                                {"0 kernels", "\"triplify\"", "doublify"}));
  CHECK(throws<ga::value_error>([&] { return module.kernel("twin"); }, {"2 kernels"}));
}

TEST_CASE("a wrong call throws before the kernel runs") {
  const ga::source_kernel fill = compiled().kernel("inner::fill<double>");
  auto a = ga::zeros<double>(4);
  CHECK(throws<ga::value_error>([&] { fill(1, 4, a); }, {"fill", "takes 2 arguments, not 1"}));
  CHECK(throws<ga::value_error>([&] { fill(1, 4, a, 1.F); }, {"argument 2 has 4 bytes", "has 8"}));
  CHECK(throws<ga::value_error>([&] { fill(1, 2, a(slice(_, _, 2)), 1.0); }, {"not contiguous"}));
  CHECK(throws<ga::value_error>([&] { fill(1, {64, 64}, a, 1.0); }, {"4096 threads", "1024"}));
  CHECK(holds_only(a, 4, 0));
}

TEST_CASE("the compiler's log comes with the error or the module") {
  CHECK(
      throws<ga::device_error>([] { return ga::source_module("\n__global__ void f() { oops; }"); },
                               {"source_module", "source(2)", "oops"}));
  CHECK(throws<ga::device_error>([] { return ga::source_module("", {"--no-such-option"}); },
                                 {"no-such-option"}));
  const ga::source_module warned("__global__ void f() { int spare; }", {"-std=c++17"});
  CHECK(warned.log().find("spare") != std::string::npos);
}

TEST_CASE("a graph keeps the module that it recorded") {
  auto a = constant({4, 4}, 1);
  const ga::graph step([&] { compiled().kernel("doublify")(1, {4, 4}, a); });
  step.launch();
  step.launch();
  CHECK(holds_only(a, {4, 4}, 4));
}
