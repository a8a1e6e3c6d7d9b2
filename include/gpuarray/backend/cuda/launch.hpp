#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/stream.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// Whether `kernel`, as loaded on `device`, has the instruction in `wait_for_previous_kernel`.
/// The device's own version does not tell, since it may be running older PTX.
inline bool waits_for_itself(const void* kernel, int device) {
  struct answer {
    const void* kernel;
    int device;
    bool waits;
  };
  constexpr std::uintptr_t slots = 251;
  thread_local answer remembered[slots] = {};
  answer& slot = remembered[reinterpret_cast<std::uintptr_t>(kernel) % slots];
  if (slot.kernel != kernel || slot.device != device) {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
    slot = {kernel, device, attributes.ptxVersion >= 90};
  }
  return slot.waits;
}

inline void launch_erased(const queue& on, const void* kernel, dim3 blocks, int threads,
                          const void** arguments) {
  cudaLaunchAttribute early_start{};
  early_start.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early_start.val.programmaticStreamSerializationAllowed = 1;
  const bool can_be_recorded = CUDART_VERSION >= 12030 || !on.recording;

  cudaLaunchConfig_t config{};
  config.gridDim = blocks;
  config.blockDim = threads;
  config.stream = on.stream;
  config.attrs = &early_start;
  config.numAttrs = can_be_recorded && waits_for_itself(kernel, on.device) ? 1 : 0;
  check(cudaLaunchKernelExC(&config, kernel, const_cast<void**>(arguments)), "launching a kernel");
}

/// Launches a kernel that calls `wait_for_previous_kernel`, letting it start before that one ends.
template <class... Parameters>
void launch(const queue& on, void (*kernel)(Parameters...), dim3 blocks, int threads,
            const std::type_identity_t<Parameters>&... parameters) {
  const void* arguments[] = {&parameters...};
  launch_erased(on, reinterpret_cast<const void*>(kernel), blocks, threads, arguments);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
