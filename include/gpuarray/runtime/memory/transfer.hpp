#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <gpuarray/runtime/memory/staging.hpp>
#include <gpuarray/runtime/operation.hpp>

// Work for the copy engines, on contiguous regions. None of it needs a kernel.
namespace GPUARRAY_NAMESPACE::detail {

/// The two must have one size, and must not overlap.
inline void copy_contiguous(const region& to, const region& from) {
  if (to.size() == 0) return;
  operation work("copy", to.shape, {writing(to), reading(from)}, engine::copy);
  const storage& target = *to.memory;
  const storage& source = *from.memory;
  if (target.kind == memory_kind::device && source.kind == memory_kind::device &&
      target.device != source.device) {
    backend::copy_between_devices(work.launch(), to.data(), target.device, from.data(),
                                  source.device, to.nbytes());
  } else {
    backend::copy(work.launch(), to.data(), from.data(), to.nbytes());
  }
}

inline void zero_fresh(const region& fresh) {
  if (fresh.size() == 0) return;
  if (fresh.memory->kind == memory_kind::device || this_thread().recorder != nullptr) {
    operation work("zeros", fresh.shape, {writing(fresh)});
    backend::fill_bytes(work.launch(), fresh.data(), 0, fresh.nbytes());
  } else {
    // The host usually fills such memory next, so its pages should not start on the device.
    admit_host(*fresh.memory);
    std::memset(fresh.data(), 0, fresh.nbytes());
  }
}

/// Pinned memory needs no staging. It returns when the copy is complete.
GPUARRAY_PREBUILT void download_pinned(const char* name, const pinned_slot& slot,
                                       const region& from) {
  const operation work(name, from.shape, {reading(from)}, engine::copy);
  backend::copy(work.queue(), slot.data(), from.data(), from.nbytes());
  wait_for(work.queue().stream);
}

GPUARRAY_PREBUILT void transfer(const char* name, const use& device_side, void* to,
                                const void* from) {
  forbid_recording(name);
  const region& elements = *device_side.elements;
  if (elements.size() == 0) return;
  const operation work(name, elements.shape, {device_side}, engine::copy);
  const bool to_device = device_side.writes;
  if (backend::stages_transfers && elements.nbytes() >= tuning::staging_min_bytes &&
      elements.memory->kind == memory_kind::device &&
      !backend::inspect(to_device ? from : to).on_device) {
    copy_staged(work.queue(), static_cast<std::byte*>(to), static_cast<const std::byte*>(from),
                elements.nbytes(), to_device);
    after_waiting();
  } else {
    backend::copy(work.queue(), to, from, elements.nbytes());
    wait_for(work.queue().stream);
  }
}

/// Both return when the copy is complete.
inline void upload(const char* name, const region& to, const void* host) {
  transfer(name, writing(to), to.data(), host);
}

inline void download(const char* name, void* host, const region& from) {
  transfer(name, reading(from), host, from.data());
}

}  // namespace GPUARRAY_NAMESPACE::detail
