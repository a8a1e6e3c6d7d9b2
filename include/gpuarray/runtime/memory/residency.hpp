#pragma once

#include <gpuarray/runtime/memory/allocate.hpp>
#include <gpuarray/runtime/operation.hpp>

// Moves managed memory ahead of its use, since page faults cost far more than one transfer.
namespace GPUARRAY_NAMESPACE::detail {

/// Waits for the work on pinned or managed memory, and brings it to the host.
inline void hand_to_host(const region& elements) {
  forbid_recording("host");
  if (!elements.memory) return;
  storage& memory = *elements.memory;
  if (memory.kind == memory_kind::managed && !memory.on_host.exchange(true)) {
    const operation work("host", elements.shape, {writing(elements)}, engine::copy);
    backend::synchronize(work.queue().stream);  // a prefetch starts sooner on an idle stream
    memory.prefetch(active_stream(), backend::host);
    wait_for(work.queue().stream);
  } else {
    memory.wait_on_host();
    after_waiting();
  }
  admit_host(memory);
}

/// A graph prefetches its arrays when it is launched, so there is nothing to record.
inline void hand_to_device(const region& elements) {
  if (!elements.memory || this_thread().recorder != nullptr) return;
  const operation work("prefetch", elements.shape, {reading(elements)}, engine::copy);
  elements.memory->on_host = false;
  elements.memory->prefetch(active_stream(), work.queue().device);
}

inline void advise(const region& elements, advice hint) {
  const int device = backend::current_device();
  if (!elements.memory || !backend::has_concurrent_managed_access(device)) return;
  backend::advise(elements.data(), elements.nbytes(), hint, device);
  elements.memory->stays_on_host = hint == advice::prefer_host;
}

}  // namespace GPUARRAY_NAMESPACE::detail
