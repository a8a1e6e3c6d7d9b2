#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <gpuarray/runtime/memory/pools.hpp>

namespace GPUARRAY_NAMESPACE {

/// A standard allocator of one kind of memory, which `memory_stats()` counts. Memory that is given
/// back stays untouched until the work already on the current stream has ended.
template <class T, memory_kind Kind>
struct basic_allocator {
  using value_type = T;
  using is_always_equal = std::true_type;
  static constexpr memory_kind kind = Kind;

  template <class U>
  struct rebind {
    using other = basic_allocator<U, Kind>;
  };

  basic_allocator() = default;
  template <class U>
  constexpr basic_allocator(const basic_allocator<U, Kind>& /*other*/) noexcept {}

  [[nodiscard]] T* allocate(std::size_t count) const {
    if (count == 0) return nullptr;
    detail::check_shape("allocate", count, sizeof(T));
    const detail::thread_stream& on = detail::active_stream_on(detail::backend::current_device());
    return reinterpret_cast<T*>(detail::allocate_counted(Kind, bytes_of(count), on));
  }

  void deallocate(T* pointer, std::size_t count) const noexcept {
    if (pointer == nullptr) return;
    detail::ignoring_errors([&] {
      const int device = Kind == memory_kind::device ? detail::backend::inspect(pointer).device
                                                     : detail::backend::current_device();
      const device_scope on_its_device(device);
      detail::use_log uses;
      uses.note(detail::active_stream_on(device), {}, true);
      detail::free_after(uses, Kind, device, reinterpret_cast<std::byte*>(pointer),
                         bytes_of(count));
    });
    detail::ledger().refund(Kind, bytes_of(count));
  }

  friend bool operator==(const basic_allocator&, const basic_allocator&) = default;

 private:
  static std::int64_t bytes_of(std::size_t count) {
    return static_cast<std::int64_t>(count * sizeof(T));
  }
};

/// GPU memory from the stream-ordered pool, usable in order on the current stream.
template <class T>
using device_allocator = basic_allocator<T, memory_kind::device>;

/// Unified memory, which both the host and kernels can use. It suits std::vector.
template <class T>
using managed_allocator = basic_allocator<T, memory_kind::managed>;

/// Page-locked host memory, which copies at the speed of the bus. It suits std::vector.
template <class T>
using pinned_allocator = basic_allocator<T, memory_kind::pinned>;

}  // namespace GPUARRAY_NAMESPACE
