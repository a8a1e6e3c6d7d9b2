#pragma once

#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

#include <gpuarray/backend/memory_kind.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

inline constexpr const char* name = "cpu";

inline int device_count() { return 1; }
inline int current_device() { return 0; }
inline void set_device(int /*device*/) {}
inline void synchronize_device() {}

/// The value on the first line `key: value` of a file under /proc, or nothing.
inline std::string system_fact(const char* path, const char* key) {
  std::string value;
  std::FILE* const file = std::fopen(path, "re");
  if (file == nullptr) return value;
  for (char buffer[256]; value.empty() && std::fgets(buffer, sizeof buffer, file) != nullptr;) {
    const std::string line = buffer;
    const std::size_t start = line.find_first_not_of(": \t", line.find(':'));
    if (line.starts_with(key) && start != std::string::npos) {
      value = line.substr(start, line.find('\n') - start);
    }
  }
  std::fclose(file);
  return value;
}

/// The file cache counts as free, since the system gives it up on demand.
inline memory_capacity capacity() {
  const std::int64_t total = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  const std::string kibibytes = system_fact("/proc/meminfo", "MemAvailable");
  return {kibibytes.empty() ? total : std::strtoll(kibibytes.c_str(), nullptr, 10) * 1024, total};
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
