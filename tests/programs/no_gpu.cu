// With no GPU in sight, a CUDA build throws and says what to do. A CPU build does not notice.
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

#include <gpuarray/core.hpp>

namespace ga = gpuarray;

namespace {

bool behaves(const char* name, void (*call)()) {
  const bool on_cuda = std::string_view(ga::backend_name()) == "cuda";
  try {
    call();
    std::printf("%s: works\n", name);
    return !on_cuda;
  } catch (const ga::device_error& error) {
    const std::string_view message = error.what();
    std::printf("%s: %s\n", name, error.what());
    return on_cuda && error.status() != 0 && message.starts_with("no usable GPU") &&
           message.find("gpuarray::cpu") != std::string_view::npos;
  }
}

}  // namespace

int main() {
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  const ga::device_array<float> needs_no_gpu;
  const bool passed =
      behaves("zeros", [] { static_cast<void>(ga::zeros<float>(4)); }) &&
      behaves("pinned", [] { const ga::pinned_array<float> p(4); }) &&
      behaves("allocator", [] { std::vector<int, ga::managed_allocator<int>> v(4); }) &&
      behaves("stream", [] { const ga::stream s; }) &&
      behaves("graph", [] { const ga::graph g([] {}); }) &&
      behaves("devices", [] { ga::devices(); }) && behaves("synchronize", ga::synchronize);
  return passed && ga::memory_stats().in_use == 0 ? 0 : 1;
}
