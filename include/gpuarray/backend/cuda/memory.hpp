#pragma once

#include <cstddef>
#include <cstdint>

#include <gpuarray/backend/cuda/device.hpp>
#include <gpuarray/backend/cuda/stream.hpp>
#include <gpuarray/backend/cuda/tuning.hpp>
#include <gpuarray/backend/memory_kind.hpp>

// The allocating functions return null when memory runs out, and throw on any other failure.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// Whether pinned memory reaches the device faster than ordinary memory.
inline constexpr bool stages_transfers = true;

inline std::byte* allocated(cudaError_t status, void* data) {
  if (succeeded(status)) return static_cast<std::byte*>(data);
  if (status != cudaErrorMemoryAllocation) fail(status, "allocating memory");
  return nullptr;
}

/// Stream-ordered memory of the current device. It lasts as long as the process.
class device_pool {
 public:
  device_pool() {
    const int device = current_device();
    if (attribute(cudaDevAttrMemoryPoolsSupported, device) == 0) return;
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, device};
    check(cudaMemPoolCreate(&pool_, &properties), "creating a memory pool");
    // By default every synchronization would hand the cached memory back.
    std::uint64_t keep = UINT64_MAX;
    check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep),
          "configuring a memory pool");
  }

  std::byte* allocate(std::int64_t bytes, stream_handle stream) const {
    void* data = nullptr;
    const cudaError_t status = pool_ != nullptr
                                   ? cudaMallocFromPoolAsync(&data, bytes, pool_, stream)
                                   : cudaMalloc(&data, bytes);
    return allocated(status, data);
  }

  void free(std::byte* data, stream_handle stream) const noexcept {
    succeeded(pool_ != nullptr ? cudaFreeAsync(data, stream) : cudaFree(data));
  }

  void trim() const {
    if (pool_ != nullptr) check(cudaMemPoolTrimTo(pool_, 0), "trimming a memory pool");
  }

 private:
  cudaMemPool_t pool_ = nullptr;
};

inline std::byte* allocate_host_visible(memory_kind kind, std::int64_t bytes) {
  void* data = nullptr;
  const cudaError_t status = kind == memory_kind::managed
                                 ? cudaMallocManaged(&data, bytes)
                                 : cudaHostAlloc(&data, bytes, cudaHostAllocPortable);
  return allocated(status, data);
}

/// May wait for the whole device.
inline void free_host_visible(memory_kind kind, std::byte* data) noexcept {
  succeeded(kind == memory_kind::managed ? cudaFree(data) : cudaFreeHost(data));
}

struct pointer_facts {
  bool on_device = false;  ///< whether kernels can reach it
  memory_kind kind = memory_kind::device;
  int device = 0;
};

inline pointer_facts inspect(const void* pointer) {
  cudaPointerAttributes facts{};
  check(cudaPointerGetAttributes(&facts, pointer), "inspecting a pointer");
  if (facts.type == cudaMemoryTypeUnregistered || facts.devicePointer != pointer) return {};
  if (facts.type == cudaMemoryTypeDevice) return {true, memory_kind::device, facts.device};
  const bool managed = facts.type == cudaMemoryTypeManaged;
  return {true, managed ? memory_kind::managed : memory_kind::pinned, facts.device};
}

inline void copy(const queue& on, void* to, const void* from, std::int64_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, on.stream), "copying memory");
}

inline void copy_between_devices(const queue& on, void* to, int to_device, const void* from,
                                 int from_device, std::int64_t bytes) {
  check(cudaMemcpyPeerAsync(to, to_device, from, from_device, bytes, on.stream),
        "copying between devices");
}

inline void fill_bytes(const queue& on, void* data, int value, std::int64_t bytes) {
  check(cudaMemsetAsync(data, value, bytes, on.stream), "filling memory");
}

/// If not (Windows, WSL, some Tegra), the host may touch managed memory only while no kernel runs,
/// and there is no prefetching or advice.
inline bool has_concurrent_managed_access(int device) {
  return attribute(cudaDevAttrConcurrentManagedAccess, device) != 0;
}

inline constexpr int host = cudaCpuDeviceId;

#if CUDART_VERSION >= 13000
inline cudaMemLocation location_of(int place) {
  return {place == host ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, place};
}
#else
inline int location_of(int place) { return place; }
#endif

/// Moves managed memory to `place`: a device, or `host`. On an idle stream the driver does so at
/// once, but on a busy one it has to wake a thread. So a small move on an idle stream leaves it
/// idle.
inline void prefetch(const queue& on, const void* data, std::int64_t bytes, int place) {
  const bool stays_idle =
      bytes <= tuning::waited_prefetch_bytes && cudaStreamQuery(on.stream) == cudaSuccess;
#if CUDART_VERSION >= 13000
  const cudaError_t status = cudaMemPrefetchAsync(data, bytes, location_of(place), 0, on.stream);
#else
  const cudaError_t status = cudaMemPrefetchAsync(data, bytes, location_of(place), on.stream);
#endif
  check(status, "prefetching managed memory");
  if (stays_idle) synchronize(on.stream);
}

inline void advise(const void* data, std::int64_t bytes, advice hint, int device) {
  const auto set = [&](cudaMemoryAdvise what, int place) {
    check(cudaMemAdvise(data, bytes, what, location_of(place)), "advising on managed memory");
  };
  const bool prefers = hint == advice::prefer_device || hint == advice::prefer_host;
  set(hint == advice::read_mostly ? cudaMemAdviseSetReadMostly : cudaMemAdviseUnsetReadMostly,
      device);
  set(prefers ? cudaMemAdviseSetPreferredLocation : cudaMemAdviseUnsetPreferredLocation,
      hint == advice::prefer_host ? host : device);
  set(hint == advice::prefer_host ? cudaMemAdviseSetAccessedBy : cudaMemAdviseUnsetAccessedBy,
      device);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
