#pragma once

#include <memory>
#include <utility>

#include <gpuarray/array/device_view.hpp>
#include <gpuarray/interop/dlpack_types.hpp>
#include <gpuarray/runtime/streams/stream.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail::dlpack {

/// Elements that a consumer uses on the stream that was current when it got them.
class loan {
 public:
  loan(const char* name, region elements, bool writable)
      : name_(name),
        elements_(std::move(elements)),
        writable_(writable),
        stream_(current_stream()),
        stream_lasts_(active_stream().owner() || stream_.native() == backend::default_stream()) {
    note_use();
  }

  loan(const loan&) = delete;
  loan& operator=(const loan&) = delete;

  /// The consumer's last work may still be queued, and freeing or reuse must follow it.
  ~loan() {
    ignoring_errors([&] {
      const device_scope on_its_device(stream_.device());
      // Someone else's stream may be gone by now.
      if (!stream_lasts_) return drain_device(name_);
      const stream_scope on(stream_);
      note_use();
    });
  }

  /// It points into this object.
  [[nodiscard]] DLTensor tensor(DLDataType type) {
    return {.data = elements_.size() > 0 ? elements_.data() : nullptr,
            .device = device_of(elements_),
            .ndim = elements_.rank(),
            .dtype = type,
            .shape = elements_.shape.begin(),
            .strides = elements_.strides.begin(),
            .byte_offset = 0};
  }

 private:
  void note_use() const {
    const operation work(name_, elements_.shape, {{&elements_, writable_}}, engine::copy);
  }

  const char* name_;
  region elements_;
  bool writable_;
  stream stream_;
  bool stream_lasts_;
};

template <managed_tensor Managed>
Managed* export_region(const char* name, const region& elements, DLDataType type, bool writable) {
  struct holder {
    loan lent;
    Managed managed{};
  };
  if (!versioned<Managed> && !writable) {
    throw value_error(message(name,
                              ": a legacy tensor cannot say that it is read-only; use "
                              "to_dlpack, or pass a copy"));
  }
  std::unique_ptr<holder> whole(new holder{{name, elements, writable}});
  Managed& managed = whole->managed;
  if constexpr (versioned<Managed>) {
    managed.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
    managed.flags = writable ? 0 : DLPACK_FLAG_BITMASK_READ_ONLY;
  }
  managed.dl_tensor = whole->lent.tensor(type);
  managed.deleter = [](Managed* self) { delete static_cast<holder*>(self->manager_ctx); };
  managed.manager_ctx = whole.release();
  return &managed;
}

template <managed_tensor Managed, operand E>
Managed* export_operand(const char* name, E& e) {
  forbid_recording(name, "lends memory to another library");
  if constexpr (in_memory<E>) {
    return export_region<Managed>(name, region_of(e), type_of<value_t<E>>(), writable<E&>);
  } else {
    return export_region<Managed>(name, region_of(e.eval()), type_of<value_t<E>>(), true);
  }
}

}  // namespace detail::dlpack

/// A tensor that shares the elements of an array or view, and keeps them until its deleter is
/// called. It is read-only if they are. An expression is evaluated. The consumer may use it at once
/// on the current stream, and may call the deleter, from any thread, with that work still queued.
template <operand E>
[[nodiscard]] DLManagedTensorVersioned* to_dlpack(E&& e) {
  return detail::dlpack::export_operand<DLManagedTensorVersioned>("to_dlpack", e);
}

/// For consumers older than DLPack 1.0. Throws value_error for read-only elements.
template <operand E>
[[nodiscard]] DLManagedTensor* to_dlpack_legacy(E&& e) {
  return detail::dlpack::export_operand<DLManagedTensor>("to_dlpack_legacy", e);
}

}  // namespace GPUARRAY_NAMESPACE
