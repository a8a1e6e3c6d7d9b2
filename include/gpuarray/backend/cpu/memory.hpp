#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include <gpuarray/backend/cpu/parallel.hpp>
#include <gpuarray/backend/cpu/stream.hpp>
#include <gpuarray/backend/memory_kind.hpp>

// Every kind of memory is ordinary memory. The allocating functions return null when it runs out.
namespace GPUARRAY_NAMESPACE::detail::backend {

inline constexpr bool stages_transfers = false;

inline std::byte* allocate_host_visible(memory_kind /*kind*/, std::int64_t bytes) {
  constexpr std::int64_t cache_line = 64;
  constexpr std::int64_t huge_page = 2 << 20;
  const bool large = bytes >= 2 * huge_page;
  void* data = nullptr;
  if (posix_memalign(&data, large ? huge_page : cache_line, bytes) != 0) return nullptr;
#ifdef MADV_HUGEPAGE
  // Faulting in small pages would take longer than most expressions do.
  if (large) madvise(data, bytes, MADV_HUGEPAGE);
#endif
  return static_cast<std::byte*>(data);
}

inline void free_host_visible(memory_kind /*kind*/, std::byte* data) noexcept { std::free(data); }

class device_pool {
 public:
  static std::byte* allocate(std::int64_t bytes, stream_handle /*stream*/) {
    return allocate_host_visible(memory_kind::device, bytes);
  }
  static void free(std::byte* data, stream_handle /*stream*/) noexcept { std::free(data); }
  void trim() const {}
};

struct pointer_facts {
  bool on_device = true;
  memory_kind kind = memory_kind::device;
  int device = 0;
};

inline pointer_facts inspect(const void* /*pointer*/) { return {}; }

inline void copy(const queue& on, void* to, const void* from, std::int64_t bytes) {
  submit(on, [=] {
    parallel_for(bytes, bytes / 8, [&](std::int64_t begin, std::int64_t end) {
      std::memcpy(static_cast<char*>(to) + begin, static_cast<const char*>(from) + begin,
                  end - begin);
    });
  });
}

inline void copy_between_devices(const queue& on, void* to, int /*to_device*/, const void* from,
                                 int /*from_device*/, std::int64_t bytes) {
  copy(on, to, from, bytes);
}

inline void fill_bytes(const queue& on, void* data, int value, std::int64_t bytes) {
  submit(on, [=] {
    parallel_for(bytes, bytes / 8, [&](std::int64_t begin, std::int64_t end) {
      std::memset(static_cast<char*>(data) + begin, value, end - begin);
    });
  });
}

inline constexpr int host = -1;

inline bool has_concurrent_managed_access(int /*device*/) { return true; }
inline void prefetch(const queue& /*on*/, const void* /*data*/, std::int64_t /*bytes*/,
                     int /*place*/) {}
inline void advise(const void* /*data*/, std::int64_t /*bytes*/, advice /*hint*/, int /*device*/) {}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
