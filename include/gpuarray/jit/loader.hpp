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
inline backend::loaded_kernel load(const kernel_image& image) {
  constexpr const char* attempt = "loading a kernel";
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

/// Threads that want the same kernel wait for one compilation. Other kernels compile meanwhile.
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
      wanted.loaded = load(cached_or_compiled(spelled_kernel(spelling), gpu, cache_));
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
  // The driver's calls need this thread to have a context, even if another has loaded the kernel.
  set_device(device);
  // It is never destroyed, since threads may outlive main.
  static auto* const table = new jit::kernel_table;
  return table->find(static_cast<const char*>(spelling), device);
}

}  // namespace GPUARRAY_NAMESPACE::detail
