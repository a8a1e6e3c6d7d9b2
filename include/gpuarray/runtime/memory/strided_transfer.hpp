#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <gpuarray/plan/elementwise.hpp>
#include <gpuarray/runtime/memory/transfer.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Moves any elements to or from row-major `host` memory without a kernel, and waits. The host puts
/// them in the order of the device's memory, where each run of neighbours takes one copy.
inline void transfer_by_runs(const char* name, const use& device_side, std::byte* host) {
  forbid_recording(name);
  const region& elements = *device_side.elements;
  const std::int64_t size = elements.size();
  const int itemsize = elements.itemsize;
  const bool to_device = device_side.writes;
  const strided_operand on_device = strided_over(elements.shape, elements);
  const strided_operand on_host =
      strided_over(elements.shape, {layout::row_major(elements.shape), host, itemsize});
  const loop_nest both = plan_elementwise(elements.shape, {on_device, on_host});
  const loop_nest runs = plan_elementwise(elements.shape, {on_device});
  const std::int64_t run = runs.operands[0].strides[0] == 1 ? runs.extents[0] : 1;

  const pinned_slot slot(elements.nbytes());
  const auto rearrange = [&] {
    for (std::int64_t i = 0; i < size; ++i) {
      std::byte* const theirs = host + both.offset_of(both.operands[1], i) * itemsize;
      std::byte* const ours = slot.data() + i * itemsize;
      std::memcpy(to_device ? ours : theirs, to_device ? theirs : ours, itemsize);
    }
  };
  if (to_device) rearrange();
  const operation work(name, elements.shape, {device_side}, engine::copy);
  for (std::int64_t i = 0; i < size; i += run) {
    std::byte* const theirs = elements.data() + runs.offset_of(runs.operands[0], i) * itemsize;
    std::byte* const ours = slot.data() + i * itemsize;
    backend::copy(work.queue(), to_device ? theirs : ours, to_device ? ours : theirs,
                  run * itemsize);
  }
  wait_for(work.queue().stream);
  if (!to_device) rearrange();
}

inline void upload_strided(const char* name, const region& to, const void* host) {
  transfer_by_runs(name, writing(to), static_cast<std::byte*>(const_cast<void*>(host)));
}

inline void download_strided(const char* name, void* host, const region& from) {
  transfer_by_runs(name, reading(from), static_cast<std::byte*>(host));
}

}  // namespace GPUARRAY_NAMESPACE::detail
