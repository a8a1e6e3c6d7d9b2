#pragma once

#include <cstdint>
#include <cstring>
#include <memory>

#include <gpuarray/runtime/deferred.hpp>
#include <gpuarray/runtime/trace.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Makes it safe for the host to touch memory that no stream is using.
inline void admit_host(const storage& memory) {
  if (memory.kind == memory_kind::managed &&
      !backend::has_concurrent_managed_access(memory.device)) {
    drain_device("host");
  }
}

[[gnu::cold]] inline void poison(const storage& memory, const thread_stream& on) {
  constexpr int pattern = 0xff;  // NaN in every floating type
  if (memory.kind == memory_kind::device) {
    backend::fill_bytes(on.queue(), memory.data, pattern, memory.bytes());
  } else {
    admit_host(memory);
    std::memset(memory.data, pattern, memory.bytes());
  }
}

/// Memory made in a recording may serve other temporaries too, unless its values must last from one
/// launch to the next.
enum class lifetime : std::uint8_t { within_launch, between_launches };

/// Uninitialised memory for a layout without holes. While a graph records it is allocated at once,
/// outside the graph, which then keeps it.
GPUARRAY_PREBUILT region allocate(const layout& dense, int itemsize,
                                  memory_kind kind = memory_kind::device,
                                  accounting account = accounting::counted,
                                  lifetime lasts = lifetime::within_launch) {
  const std::int64_t bytes = dense.size() * itemsize;
  if (bytes == 0) return {{dense, nullptr, itemsize}, nullptr};
  recording* const recorder = kind == memory_kind::device ? this_thread().recorder : nullptr;
  if (recorder != nullptr && lasts == lifetime::within_launch) {
    if (auto memory = recorder->reuse_temporary(bytes)) {
      return {{dense, memory->data, itemsize}, std::move(memory)};
    }
  }
  thread_stream& on = active_stream_on(backend::current_device());
  auto memory = std::make_shared<storage>(kind, bytes, account, on);
  memory->recording_number = recording_number();
  if (recorder != nullptr) recorder->add_temporary(memory);
  if (settings().poison) poison(*memory, on);
  if (kind == memory_kind::device) memory->uses.note(on, memory->extent, true);
  trace* const tracer = this_thread().tracer;
  if (tracer != nullptr && account == accounting::counted) tracer->note_allocation(memory);
  return {{dense, memory->data, itemsize}, std::move(memory)};
}

/// Row-major.
inline region allocate(const char* name, const dims& shape, int itemsize,
                       memory_kind kind = memory_kind::device,
                       lifetime lasts = lifetime::within_launch) {
  check_shape(name, shape, itemsize);
  return allocate(layout::row_major(shape), itemsize, kind, accounting::counted, lasts);
}

/// Pinned bytes from the cache, for a caller that waits for the device before letting go of them.
class pinned_slot {
 public:
  GPUARRAY_PREBUILT explicit pinned_slot(std::int64_t bytes)
      : data_(pools().try_allocate(memory_kind::pinned, bytes, active_stream())), bytes_(bytes) {
    if (data_ == nullptr) ledger().refuse(memory_kind::pinned, bytes, "");
  }
  pinned_slot(const pinned_slot&) = delete;
  pinned_slot& operator=(const pinned_slot&) = delete;
  GPUARRAY_PREBUILT ~pinned_slot() {
    ignoring_errors([&] { pools().blocks.release(memory_kind::pinned, data_, bytes_); });
  }

  [[nodiscard]] std::byte* data() const { return data_; }

 private:
  std::byte* data_;
  std::int64_t bytes_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
