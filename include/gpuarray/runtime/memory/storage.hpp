#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include <gpuarray/runtime/memory/pools.hpp>
#include <gpuarray/shape/overlap.hpp>
#include <gpuarray/support/settings.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Whether an allocation is an array's, or the library's own and outside `memory_stats()`.
enum class accounting : std::uint8_t { counted, internal };

/// One allocation, shared by the arrays, views, expressions and graphs that name it.
class storage {
 public:
  /// New memory, ordered on `on`.
  storage(memory_kind where, std::int64_t bytes, accounting account, thread_stream& on)
      : kind(where),
        device(on.device()),
        data(account == accounting::counted ? allocate_counted(where, bytes, on)
                                            : pools().try_allocate(where, bytes, on)),
        extent{reinterpret_cast<std::intptr_t>(data),
               reinterpret_cast<std::intptr_t>(data) + bytes},
        owned_(true),
        counted_(account == accounting::counted) {
    if (data == nullptr) ledger().refuse(kind, bytes, "");
  }

  /// Someone else's memory.
  storage(const backend::pointer_facts& facts, const byte_range& bytes)
      : kind(facts.kind), device(facts.device), extent(bytes) {}

  storage(const storage&) = delete;
  storage& operator=(const storage&) = delete;

  ~storage() {
    if (owned_) free_after(uses, kind, device, data, bytes());
    if (counted_) ledger().refund(kind, bytes());
  }

  [[nodiscard]] std::int64_t bytes() const { return extent.end - extent.begin; }

  void wait_on_host() {
    for (const auto& work : uses.pending()) work->close().synchronize();
  }

  /// Starts moving managed memory to the device if the host had it last.
  void prefetch_to(const thread_stream& on) {
    if (kind != memory_kind::managed || !on_host.exchange(false) || stays_on_host) return;
    prefetch(on, on.device());
  }

  void prefetch(const thread_stream& on, int place) const {
    if (!backend::has_concurrent_managed_access(on.device())) return;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    backend::prefetch(on.queue(), reinterpret_cast<const void*>(extent.begin), bytes(), place);
  }

  const memory_kind kind;
  const int device;
  std::byte* const data = nullptr;  // if it is our own
  const byte_range extent;
  use_log uses;
  std::atomic<bool> on_host{true};
  std::atomic<bool> stays_on_host{false};
  std::uint64_t recording_number = 0;  // of the graph that was being recorded when it was made
  std::atomic<int> graphs{0};          // that hold it
  std::atomic<std::size_t> place_in_graph{0};  // of the last one to do so
  std::atomic<bool> is_written_by_graph{false};
  // How often an array has left it for other memory: for good, or by a swap.
  std::atomic<std::uint32_t> replacements{0};
  std::atomic<std::uint32_t> swaps{0};

 private:
  bool owned_ = false;
  bool counted_ = false;
};

/// Some elements of a storage: an array or view, less its type. With no elements it may have none.
struct region : footprint {
  std::shared_ptr<storage> memory;

  /// Other elements of the same storage.
  [[nodiscard]] region with(const layout& other) const { return {{other, base, itemsize}, memory}; }
};

/// What a contiguous region has of the `count` elements from number `first` on.
inline region flat_part(const region& elements, std::int64_t first, std::int64_t count) {
  const std::int64_t left = first < elements.size() ? elements.size() - first : 0;
  return elements.with({min_of(count, left), 1, elements.offset + first});
}

inline region whole(const std::shared_ptr<storage>& memory) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  auto* const first = reinterpret_cast<std::byte*>(memory->extent.begin);
  return {{layout::row_major(memory->bytes()), first, 1}, memory};
}

}  // namespace GPUARRAY_NAMESPACE::detail
