#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

#include <gpuarray/array/borrow.hpp>
#include <gpuarray/interop/dlpack_types.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail::dlpack {

inline constexpr const char* import_call = "from_dlpack";

template <class... Parts>
[[noreturn]] void refuse(const Parts&... reason) {
  throw value_error(message(import_call, ": ", reason...));
}

inline dims list_of(const std::int64_t* numbers, int count) {
  dims list;
  for (int i = 0; i < count; ++i) list.push_back(numbers[i]);
  return list;
}

/// CuPy divides a negative stride in bytes by the item size as if it were unsigned. No real stride
/// is as large as the result, so it can be undone.
inline dims with_signs(dims strides, int itemsize) {
  for (std::int64_t& stride : strides) {
    std::uint64_t bytes = 0;
    if (stride > 0 && !__builtin_mul_overflow(stride, itemsize, &bytes)) {
      stride = static_cast<std::int64_t>(bytes) / itemsize;
    }
  }
  return strides;
}

inline region region_in(const DLTensor& tensor, DLDataType wanted) {
  const DLDataType type = tensor.dtype;
  if (type.code != wanted.code || type.bits != wanted.bits || type.lanes != 1) {
    refuse("the tensor holds ", name_of(type), ", not ", name_of(wanted));
  }
  if (!may_reach(tensor.device)) {
    refuse("the ", backend::name, " back end cannot reach a tensor of device type ",
           int{tensor.device.device_type}, tensor.device.device_type == kDLCUDA ? " (CUDA)" : "");
  }
  if (tensor.ndim < 0 || tensor.ndim > max_rank) {
    throw shape_error(
        message(import_call, ": the tensor has ", tensor.ndim, " axes; the limit is ", max_rank));
  }
  if (tensor.ndim > 0 && tensor.shape == nullptr) refuse("the tensor's shape is null");
  const dims shape = list_of(tensor.shape, tensor.ndim);
  check_shape(import_call, shape);
  const dims strides = tensor.strides != nullptr ? list_of(tensor.strides, tensor.ndim)
                                                 : layout::row_major(shape).strides;
  const auto* first = static_cast<const std::byte*>(tensor.data);
  if (first != nullptr) first += tensor.byte_offset;
  const int itemsize = type.bits / 8;
  return borrowed(import_call, first, itemsize, shape, with_signs(strides, itemsize));
}

/// Owns a producer's tensor, and the storage that stands for its memory.
template <managed_tensor Managed>
struct foreign_tensor {
  Managed* managed;
  std::shared_ptr<storage> memory;

  explicit foreign_tensor(Managed* tensor) : managed(tensor) {}
  foreign_tensor(const foreign_tensor&) = delete;
  foreign_tensor& operator=(const foreign_tensor&) = delete;

  /// The producer knows nothing of our streams, and may reuse the memory at once.
  ~foreign_tensor() {
    if (memory) ignoring_errors([&] { memory->wait_on_host(); });
    if (managed->deleter != nullptr) managed->deleter(managed);
  }
};

template <managed_tensor Managed>
region import_region(Managed* managed, DLDataType wanted, bool writable) {
  if (managed == nullptr) refuse("the tensor is null");
  const auto owner = std::make_shared<foreign_tensor<Managed>>(managed);
  forbid_recording(import_call, "takes memory from another library");
  if constexpr (versioned<Managed>) {
    if (managed->version.major != DLPACK_MAJOR_VERSION) {
      refuse("the tensor is of DLPack ", managed->version.major, ".x, not 1.x");
    }
    if (writable && (managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0) {
      refuse("the tensor is read-only; ask for const elements, as in from_dlpack<const float>");
    }
  }
  region elements = region_in(managed->dl_tensor, wanted);
  if (!elements.memory) return elements;
  {
    // Stands for the producer's work, so that other streams wait for it too.
    const operation produced(import_call, elements.shape, {writing(elements)}, engine::copy);
  }
  owner->memory = elements.memory;
  elements.memory = {owner, owner->memory.get()};
  return elements;
}

}  // namespace detail::dlpack

/// Views a versioned or legacy tensor of T, or of `const T` if it may be read-only. The tensor must
/// be ready for the current stream. This call takes it over even if it throws: the deleter runs
/// when the last view is gone, after a wait for the work that uses it.
template <class T, detail::dlpack::managed_tensor Managed>
  requires element<std::remove_const_t<T>>
[[nodiscard]] device_view<T> from_dlpack(Managed* tensor) {
  constexpr DLDataType type = detail::dlpack::type_of<std::remove_const_t<T>>();
  return device_view<T>(detail::dlpack::import_region(tensor, type, !std::is_const_v<T>));
}

}  // namespace GPUARRAY_NAMESPACE
