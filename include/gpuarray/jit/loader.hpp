#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include <gpuarray/backend/cuda/device.hpp>
#include <gpuarray/backend/cuda/kernel_handle.hpp>
#include <gpuarray/interop/driver.hpp>
#include <gpuarray/jit/compiler.hpp>

// Loads each kernel once for each device. Only the library behind gpuarray::jit includes this.
namespace GPUARRAY_NAMESPACE::detail {
namespace jit {

/// The module stays until the process ends, as those from nvcc do.
inline backend::loaded_kernel load(const kernel_image& image, int device) {
  constexpr const char* attempt = "loading a kernel";
  backend::set_device(device);  // A new thread has no context for the driver's calls yet.
  // A kernel's first use may fall in a capture of the user's, which must not count this as unsafe.
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  backend::check(cudaThreadExchangeStreamCaptureMode(&mode), attempt);
  const on_exit restore([&] { cudaThreadExchangeStreamCaptureMode(&mode); });

  CUmodule module = nullptr;
  CUfunction function = nullptr;
  int ptx_version = 0;
  check_driver(driver().load_module(&module, image.code.data()), attempt);
  check_driver(driver().find_function(&function, module, image.symbol.c_str()), attempt);
  check_driver(driver().get_attribute(&ptx_version, CU_FUNC_ATTRIBUTE_PTX_VERSION, function),
               attempt);
  return {function, 10 * ptx_version};
}

/// Threads that want one kernel wait for its one compilation, while other kernels compile beside
/// it.
class kernel_table {
 public:
  backend::loaded_kernel find(const char* spelling, int device) {
    entry& wanted = [&]() -> entry& {
      const std::lock_guard lock(mutex_);
      return entries_[{spelling, device}];
    }();
    const std::lock_guard lock(wanted.mutex);
    if (!wanted.loaded) {
      const int gpu = backend::compute_capability(device);
      wanted.loaded = load(cached_or_compiled(spelled_kernel(spelling), gpu, cache_), device);
    }
    return *wanted.loaded;
  }

 private:
  struct entry {
    std::mutex mutex;
    std::optional<backend::loaded_kernel> loaded;
  };

  disk_cache cache_ = disk_cache::from_environment();
  std::mutex mutex_;
  std::map<std::pair<const char*, int>, entry> entries_;
};

}  // namespace jit

// NOLINTNEXTLINE(misc-definitions-in-headers): other files must not have to compile it
backend::loaded_kernel backend::load_by_spelling(const void* spelling, int device) {
  static auto* const table =
      new jit::kernel_table;  // never destroyed, since threads may outlive main
  return table->find(static_cast<const char*>(spelling), device);
}

}  // namespace GPUARRAY_NAMESPACE::detail
