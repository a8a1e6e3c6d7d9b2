#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include <gpuarray/backend/backend.hpp>
#include <gpuarray/backend/memory_kind.hpp>
#include <gpuarray/support/errors.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Counts the bytes that arrays and allocators have asked for, and enforces the limits on them.
struct memory_ledger {
  static constexpr std::int64_t unlimited = INT64_MAX;
  static constexpr std::int64_t what_is_free = -1;

  std::atomic<std::int64_t> in_use{0};
  std::atomic<std::int64_t> peak{0};
  std::atomic<std::int64_t> allocations{0};
  std::atomic<std::int64_t> limit{unlimited};
  std::atomic<std::int64_t> managed_in_use{0};
  std::atomic<std::int64_t> managed_limit{what_is_free};

  [[noreturn, gnu::cold]] void refuse(memory_kind kind, std::int64_t bytes,
                                      const std::string& why) const {
    constexpr const char* names[] = {"device", "managed", "pinned"};
    const memory_capacity device = backend::capacity();
    throw out_of_memory(message("out of memory: asked for ", bytes, " bytes of ",
                                names[static_cast<int>(kind)], " memory, with ", in_use.load(),
                                " in use and ", device.free, " of ", device.total, " free", why));
  }

  /// Counts `bytes` as in use, and returns the memory that `allocate` gives unless that is null.
  template <class Allocate>
  std::byte* charge(memory_kind kind, std::int64_t bytes, const Allocate& allocate) {
    if (kind == memory_kind::managed) reserve_managed(bytes);
    if (!reserve(in_use, bytes, limit)) {
      if (kind == memory_kind::managed) managed_in_use -= bytes;
      refuse(kind, bytes, message("; set_memory_limit allows ", limit.load()));
    }
    std::byte* data = nullptr;
    try {
      data = allocate();
    } catch (...) {
      refund(kind, bytes);
      throw;
    }
    if (data == nullptr) {
      refund(kind, bytes);
      refuse(kind, bytes, "");
    }
    ++allocations;
    const std::int64_t now = in_use;
    std::int64_t old = peak;
    while (old < now && !peak.compare_exchange_weak(old, now)) continue;
    return data;
  }

  /// Oversubscribing a GPU makes it crawl, so that takes the user's word.
  [[nodiscard]] bool would_oversubscribe(std::int64_t managed_bytes) const {
    return managed_limit == what_is_free && managed_bytes > backend::capacity().free;
  }

  void refund(memory_kind kind, std::int64_t bytes) noexcept {
    in_use -= bytes;
    if (kind == memory_kind::managed) managed_in_use -= bytes;
  }

 private:
  static bool reserve(std::atomic<std::int64_t>& used, std::int64_t bytes, std::int64_t most) {
    std::int64_t old = used;
    while (bytes <= most - old) {
      if (used.compare_exchange_weak(old, old + bytes)) return true;
    }
    return false;
  }

  [[gnu::cold]] void reserve_managed(std::int64_t bytes) {
    const std::int64_t most = managed_limit;
    if (most != what_is_free) {
      if (reserve(managed_in_use, bytes, most)) return;
      refuse(memory_kind::managed, bytes, message("; set_managed_limit allows ", most));
    }
    const memory_capacity device = backend::capacity();
    if (bytes > device.free || !reserve(managed_in_use, bytes, device.total)) {
      refuse(memory_kind::managed, bytes, "; set_managed_limit can allow more than is free");
    }
  }
};

GPUARRAY_SHARED inline memory_ledger& ledger() {
  static memory_ledger instance;
  return instance;
}

}  // namespace GPUARRAY_NAMESPACE::detail
