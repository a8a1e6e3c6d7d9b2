#pragma once

#include <unistd.h>

#include <string>

#include <gpuarray/backend/cpu/device.hpp>
#include <gpuarray/backend/device_info.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

inline device_info describe(int device) {
  const std::string model = system_fact("/proc/cpuinfo", "model name");
  device_info host_cpu{device, model.empty() ? "CPU" : model, capacity().total, {}, {}};
  const auto add = [&](const char* label, int setting) {
    const long value = sysconf(setting);
    if (value > 0) host_cpu.attributes.push_back({label, value});
  };
  add("MultiProcessorCount", _SC_NPROCESSORS_ONLN);
  add("PageSize", _SC_PAGESIZE);
#ifdef _SC_LEVEL1_DCACHE_SIZE
  add("CacheLineSize", _SC_LEVEL1_DCACHE_LINESIZE);
  add("L1CacheSize", _SC_LEVEL1_DCACHE_SIZE);
  add("L2CacheSize", _SC_LEVEL2_CACHE_SIZE);
  add("L3CacheSize", _SC_LEVEL3_CACHE_SIZE);
#endif
  return host_cpu;
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
