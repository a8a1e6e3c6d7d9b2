#pragma once

#include <unistd.h>

#include <gpuarray/base/memory_kind.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

inline constexpr const char* name = "cpu";

inline int device_count() { return 1; }
inline int current_device() { return 0; }
inline void set_device(int /*device*/) {}
inline void synchronize_device() {}

inline memory_capacity capacity() {
  const std::int64_t page = sysconf(_SC_PAGESIZE);
  const std::int64_t total = sysconf(_SC_PHYS_PAGES) * page;
#ifdef _SC_AVPHYS_PAGES
  return {sysconf(_SC_AVPHYS_PAGES) * page, total};
#else
  return {total, total};
#endif
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
