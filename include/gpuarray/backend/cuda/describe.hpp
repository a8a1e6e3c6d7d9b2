#pragma once

#include <vector>

#include <gpuarray/backend/cuda/device.hpp>
#include <gpuarray/backend/device_info.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// Those that the installed runtime and driver know.
inline std::vector<device_attribute> attributes_of(int device) {
  struct named {
    const char* label;
    int number;
  };
#define GPUARRAY_NAMED(suffix) \
  named { #suffix, cudaDevAttr##suffix }
  static constexpr named all[] = {
      GPUARRAY_NAMED(MaxThreadsPerBlock),
      GPUARRAY_NAMED(MaxBlockDimX),
      GPUARRAY_NAMED(MaxBlockDimY),
      GPUARRAY_NAMED(MaxBlockDimZ),
      GPUARRAY_NAMED(MaxGridDimX),
      GPUARRAY_NAMED(MaxGridDimY),
      GPUARRAY_NAMED(MaxGridDimZ),
      GPUARRAY_NAMED(MaxSharedMemoryPerBlock),
      GPUARRAY_NAMED(TotalConstantMemory),
      GPUARRAY_NAMED(WarpSize),
      GPUARRAY_NAMED(MaxPitch),
      GPUARRAY_NAMED(MaxRegistersPerBlock),
      GPUARRAY_NAMED(ClockRate),
      GPUARRAY_NAMED(TextureAlignment),
      GPUARRAY_NAMED(GpuOverlap),
      GPUARRAY_NAMED(MultiProcessorCount),
      GPUARRAY_NAMED(KernelExecTimeout),
      GPUARRAY_NAMED(Integrated),
      GPUARRAY_NAMED(CanMapHostMemory),
      GPUARRAY_NAMED(ComputeMode),
      GPUARRAY_NAMED(MaxTexture1DWidth),
      GPUARRAY_NAMED(MaxTexture2DWidth),
      GPUARRAY_NAMED(MaxTexture2DHeight),
      GPUARRAY_NAMED(MaxTexture3DWidth),
      GPUARRAY_NAMED(MaxTexture3DHeight),
      GPUARRAY_NAMED(MaxTexture3DDepth),
      GPUARRAY_NAMED(MaxTexture2DLayeredWidth),
      GPUARRAY_NAMED(MaxTexture2DLayeredHeight),
      GPUARRAY_NAMED(MaxTexture2DLayeredLayers),
      GPUARRAY_NAMED(SurfaceAlignment),
      GPUARRAY_NAMED(ConcurrentKernels),
      GPUARRAY_NAMED(EccEnabled),
      GPUARRAY_NAMED(PciBusId),
      GPUARRAY_NAMED(PciDeviceId),
      GPUARRAY_NAMED(TccDriver),
      GPUARRAY_NAMED(MemoryClockRate),
      GPUARRAY_NAMED(GlobalMemoryBusWidth),
      GPUARRAY_NAMED(L2CacheSize),
      GPUARRAY_NAMED(MaxThreadsPerMultiProcessor),
      GPUARRAY_NAMED(AsyncEngineCount),
      GPUARRAY_NAMED(UnifiedAddressing),
      GPUARRAY_NAMED(MaxTexture1DLayeredWidth),
      GPUARRAY_NAMED(MaxTexture1DLayeredLayers),
      GPUARRAY_NAMED(MaxTexture2DGatherWidth),
      GPUARRAY_NAMED(MaxTexture2DGatherHeight),
      GPUARRAY_NAMED(MaxTexture3DWidthAlt),
      GPUARRAY_NAMED(MaxTexture3DHeightAlt),
      GPUARRAY_NAMED(MaxTexture3DDepthAlt),
      GPUARRAY_NAMED(PciDomainId),
      GPUARRAY_NAMED(TexturePitchAlignment),
      GPUARRAY_NAMED(MaxTextureCubemapWidth),
      GPUARRAY_NAMED(MaxTextureCubemapLayeredWidth),
      GPUARRAY_NAMED(MaxTextureCubemapLayeredLayers),
      GPUARRAY_NAMED(MaxSurface1DWidth),
      GPUARRAY_NAMED(MaxSurface2DWidth),
      GPUARRAY_NAMED(MaxSurface2DHeight),
      GPUARRAY_NAMED(MaxSurface3DWidth),
      GPUARRAY_NAMED(MaxSurface3DHeight),
      GPUARRAY_NAMED(MaxSurface3DDepth),
      GPUARRAY_NAMED(MaxSurface1DLayeredWidth),
      GPUARRAY_NAMED(MaxSurface1DLayeredLayers),
      GPUARRAY_NAMED(MaxSurface2DLayeredWidth),
      GPUARRAY_NAMED(MaxSurface2DLayeredHeight),
      GPUARRAY_NAMED(MaxSurface2DLayeredLayers),
      GPUARRAY_NAMED(MaxSurfaceCubemapWidth),
      GPUARRAY_NAMED(MaxSurfaceCubemapLayeredWidth),
      GPUARRAY_NAMED(MaxSurfaceCubemapLayeredLayers),
      GPUARRAY_NAMED(MaxTexture1DLinearWidth),
      GPUARRAY_NAMED(MaxTexture2DLinearWidth),
      GPUARRAY_NAMED(MaxTexture2DLinearHeight),
      GPUARRAY_NAMED(MaxTexture2DLinearPitch),
      GPUARRAY_NAMED(MaxTexture2DMipmappedWidth),
      GPUARRAY_NAMED(MaxTexture2DMipmappedHeight),
      GPUARRAY_NAMED(ComputeCapabilityMajor),
      GPUARRAY_NAMED(ComputeCapabilityMinor),
      GPUARRAY_NAMED(MaxTexture1DMipmappedWidth),
      GPUARRAY_NAMED(StreamPrioritiesSupported),
      GPUARRAY_NAMED(GlobalL1CacheSupported),
      GPUARRAY_NAMED(LocalL1CacheSupported),
      GPUARRAY_NAMED(MaxSharedMemoryPerMultiprocessor),
      GPUARRAY_NAMED(MaxRegistersPerMultiprocessor),
      GPUARRAY_NAMED(ManagedMemory),
      GPUARRAY_NAMED(IsMultiGpuBoard),
      GPUARRAY_NAMED(MultiGpuBoardGroupID),
      GPUARRAY_NAMED(HostNativeAtomicSupported),
      GPUARRAY_NAMED(SingleToDoublePrecisionPerfRatio),
      GPUARRAY_NAMED(PageableMemoryAccess),
      GPUARRAY_NAMED(ConcurrentManagedAccess),
      GPUARRAY_NAMED(ComputePreemptionSupported),
      GPUARRAY_NAMED(CanUseHostPointerForRegisteredMem),
      GPUARRAY_NAMED(CooperativeLaunch),
      GPUARRAY_NAMED(MaxSharedMemoryPerBlockOptin),
      GPUARRAY_NAMED(CanFlushRemoteWrites),
      GPUARRAY_NAMED(HostRegisterSupported),
      GPUARRAY_NAMED(PageableMemoryAccessUsesHostPageTables),
      GPUARRAY_NAMED(DirectManagedMemAccessFromHost),
      GPUARRAY_NAMED(MaxBlocksPerMultiprocessor),
      GPUARRAY_NAMED(MaxPersistingL2CacheSize),
      GPUARRAY_NAMED(MaxAccessPolicyWindowSize),
      GPUARRAY_NAMED(ReservedSharedMemoryPerBlock),
      GPUARRAY_NAMED(SparseCudaArraySupported),
      GPUARRAY_NAMED(HostRegisterReadOnlySupported),
      GPUARRAY_NAMED(TimelineSemaphoreInteropSupported),
      GPUARRAY_NAMED(MemoryPoolsSupported),
      GPUARRAY_NAMED(GPUDirectRDMASupported),
      GPUARRAY_NAMED(GPUDirectRDMAFlushWritesOptions),
      GPUARRAY_NAMED(GPUDirectRDMAWritesOrdering),
      GPUARRAY_NAMED(MemoryPoolSupportedHandleTypes),
      GPUARRAY_NAMED(ClusterLaunch),
      GPUARRAY_NAMED(DeferredMappingCudaArraySupported),
      GPUARRAY_NAMED(IpcEventSupport),
      GPUARRAY_NAMED(MemSyncDomainCount),
      GPUARRAY_NAMED(NumaConfig),
      GPUARRAY_NAMED(NumaId),
      GPUARRAY_NAMED(HostNumaId),
      // By number, since CUDA 12.2 has no names for them.
      {"MpsEnabled", 133},
      {"D3D12CigSupported", 135},
      {"VulkanCigSupported", 138},
      {"GpuPciDeviceId", 139},
      {"GpuPciSubsystemId", 140},
      {"HostNumaMemoryPoolsSupported", 142},
      {"HostNumaMultinodeIpcSupported", 143},
      {"HostMemoryPoolsSupported", 144},
      {"OnlyPartialHostNativeAtomicSupported", 147},
  };
#undef GPUARRAY_NAMED

  std::vector<device_attribute> known;
  for (const auto& [label, number] : all) {
    int value = 0;
    if (succeeded(cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(number), device))) {
      known.push_back({label, value});
    }
  }
  return known;
}

/// It creates no context, which would cost memory on every GPU of a shared machine.
inline device_info describe(int device) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), "reading a device's properties");
  return {device, properties.name, static_cast<std::int64_t>(properties.totalGlobalMem),
          capability{properties.major, properties.minor}, attributes_of(device)};
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
