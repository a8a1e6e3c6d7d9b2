#pragma once

#include <type_traits>

#include <gpuarray/backend/cuda/entry_point.hpp>
#include <gpuarray/backend/cuda/kernel_handle.hpp>
#include <gpuarray/backend/cuda/stream.hpp>
#include <gpuarray/support/settings.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

struct block_size {
  block_size(int thread_count, int shared = 0, int clustered = 1)
      : threads(thread_count), shared_bytes(shared), cluster_blocks(clustered) {}
  unsigned threads;
  unsigned shared_bytes;
  unsigned cluster_blocks;
};

inline bool has_clusters(erased_kernel kernel, int device) {
  return settings().uses_recent_instructions && load_kernel(kernel, device).architecture >= 900;
}

inline void allow_shared_memory(const queue& on, erased_kernel kernel, int bytes) {
  static auto* const set = entry_point<decltype(cuFuncSetAttribute)>("cuFuncSetAttribute");
  check_driver(set(load_kernel(kernel, on.device).function,
                   CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes),
               "asking for shared memory");
}

/// Calling the driver directly saves the runtime's lookups: 0.1 of 2.8 microseconds.
inline void launch_erased(const queue& on, erased_kernel kernel, dim3 blocks, block_size block,
                          const void** arguments, bool may_start_early = true) {
  const loaded_kernel& loaded = load_kernel(kernel, on.device);
  static auto* const launch_kernel = entry_point<decltype(cuLaunchKernelEx)>("cuLaunchKernelEx");

  CUlaunchAttribute attributes[2] = {};
  unsigned count = 0;
  if (may_start_early && loaded.architecture >= 900 && (CUDART_VERSION >= 12030 || !on.recording)) {
    attributes[count].id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    attributes[count++].value.programmaticStreamSerializationAllowed = 1;
  }
  if (block.cluster_blocks > 1) {
    attributes[count].id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    attributes[count++].value.clusterDim = {block.cluster_blocks, 1, 1};
  }
  const CUlaunchConfig config{blocks.x, blocks.y,           blocks.z,  block.threads, 1,
                              1,        block.shared_bytes, on.stream, attributes,    count};
  check_driver(launch_kernel(&config, loaded.function, const_cast<void**>(arguments), nullptr),
               "launching a kernel");
}

/// Launches a kernel that calls `wait_for_previous_kernel`, letting it start before that one ends.
template <class... Parameters>
void launch(const queue& on, kernel_handle<Parameters...> kernel, dim3 blocks, block_size block,
            const std::type_identity_t<Parameters>&... parameters) {
  const void* arguments[] = {static_cast<const void*>(&parameters)...};
  launch_erased(on, kernel, blocks, block, arguments);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
