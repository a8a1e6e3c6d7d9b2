#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/entry_point.hpp>
#include <gpuarray/backend/cuda/kernels/grid.hpp>
#include <gpuarray/backend/cuda/stream.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// A kernel as one device has loaded it.
struct loaded_kernel {
  const void* kernel;
  int device;
  CUfunction function;
  /// Whose instructions it has, as in `__CUDA_ARCH__`. The device's own version does not tell,
  /// since it may be running older PTX. Nor does the version of the PTX alone, which link-time
  /// optimisation raises.
  int architecture;
};

inline const loaded_kernel& load_kernel(const void* kernel, int device) {
  constexpr std::uintptr_t slots = 251;
  thread_local loaded_kernel remembered[slots] = {};
  loaded_kernel& slot = remembered[reinterpret_cast<std::uintptr_t>(kernel) % slots];
  if (slot.kernel != kernel || slot.device != device) {
    cudaFuncAttributes attributes{};
    CUfunction function = nullptr;
    check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
    check(cudaGetFuncBySymbol(&function, kernel), "loading a kernel");
    slot = {kernel, device, function, min_of(10 * attributes.ptxVersion, newest_architecture)};
  }
  return slot;
}

struct block_size {
  block_size(int thread_count, int shared = 0) : threads(thread_count), shared_bytes(shared) {}
  unsigned threads;
  unsigned shared_bytes;
};

/// It goes straight to the driver, which saves the runtime's lookups: 0.1 of 2.8 microseconds.
inline void launch_erased(const queue& on, const void* kernel, dim3 blocks, block_size block,
                          const void** arguments) {
  const loaded_kernel& loaded = load_kernel(kernel, on.device);
  static auto* const launch_kernel = entry_point<decltype(cuLaunchKernelEx)>("cuLaunchKernelEx");

  CUlaunchAttribute early_start{};
  early_start.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  early_start.value.programmaticStreamSerializationAllowed = 1;
  const bool starts_early =
      loaded.architecture >= 900 && (CUDART_VERSION >= 12030 || !on.recording);
  const CUlaunchConfig config{
      blocks.x, blocks.y,           blocks.z,  block.threads, 1,
      1,        block.shared_bytes, on.stream, &early_start,  starts_early ? 1U : 0U};
  const CUresult status =
      launch_kernel(&config, loaded.function, const_cast<void**>(arguments), nullptr);
  // The driver and the runtime give their errors the same numbers.
  if (status != CUDA_SUCCESS) fail(static_cast<cudaError_t>(status), "launching a kernel");
}

/// Launches a kernel that calls `wait_for_previous_kernel`, letting it start before that one ends.
template <class... Parameters>
void launch(const queue& on, void (*kernel)(Parameters...), dim3 blocks, block_size block,
            const std::type_identity_t<Parameters>&... parameters) {
  const void* arguments[] = {static_cast<const void*>(&parameters)...};
  launch_erased(on, reinterpret_cast<const void*>(kernel), blocks, block, arguments);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
