// Python's side of DLPack: tensors travel in capsules, which whoever takes the tensor renames.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

#include <gpuarray/dlpack.hpp>

namespace ga = gpuarray;
namespace nb = nanobind;

namespace python_array {

using int_pair = std::pair<int, int>;

template <class Managed>
inline constexpr bool is_legacy = std::is_same_v<Managed, DLManagedTensor>;

template <class Managed>
inline constexpr const char* fresh_name = is_legacy<Managed> ? "dltensor" : "dltensor_versioned";

template <class Managed>
Managed* take_from(nb::handle capsule) {
  if (PyCapsule_IsValid(capsule.ptr(), fresh_name<Managed>) == 0) return nullptr;
  void* tensor = PyCapsule_GetPointer(capsule.ptr(), fresh_name<Managed>);
  PyCapsule_SetName(capsule.ptr(),
                    is_legacy<Managed> ? "used_dltensor" : "used_dltensor_versioned");
  return static_cast<Managed*>(tensor);
}

template <class Managed>
nb::object capsule_of(Managed* tensor) {
  return nb::steal(PyCapsule_New(tensor, fresh_name<Managed>, [](PyObject* capsule) {
    if (auto* unused = take_from<Managed>(capsule)) unused->deleter(unused);
  }));
}

/// Views any object with `__dlpack__`, which makes the default stream wait for its work.
template <class T>
ga::device_view<T> view_of(nb::handle array) {
  if (!nb::hasattr(array, "__dlpack__")) throw nb::type_error("expected an array with __dlpack__");
  const int device_type = nb::cast<int>(nb::int_(array.attr("__dlpack_device__")()[0]));
  const bool has_streams = device_type == kDLCUDA || device_type == kDLCUDAManaged;
  const auto stream = has_streams ? std::optional(1) : std::nullopt;  // the legacy default stream
  nb::object capsule;
  try {
    capsule = array.attr("__dlpack__")(nb::arg("stream") = stream,
                                       nb::arg("max_version") = int_pair(1, DLPACK_MINOR_VERSION));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
    capsule = array.attr("__dlpack__")(nb::arg("stream") = stream);  // older than DLPack 1.0
  }
  if (auto* tensor = take_from<DLManagedTensorVersioned>(capsule))
    return ga::from_dlpack<T>(tensor);
  return ga::from_dlpack<T>(take_from<DLManagedTensor>(capsule));
}

/// What any library's `from_dlpack` accepts.
struct result {
  ga::device_array<float> values;

  [[nodiscard]] int_pair device() const {
    DLManagedTensorVersioned* tensor = ga::to_dlpack(values);
    const DLDevice where = tensor->dl_tensor.device;
    tensor->deleter(tensor);
    return {where.device_type, where.device_id};
  }

  /// Python's stream numbers 1 and 2 are also CUDA's handles for its default streams.
  nb::object lend(std::optional<std::intptr_t> stream, std::optional<int_pair> max_version,
                  std::optional<int_pair> wanted_device, std::optional<bool> copy) {
    if (wanted_device && *wanted_device != device()) {
      throw nb::buffer_error("the result is on another device");
    }
    if (stream == 0) throw nb::value_error("stream 0 is ambiguous: pass 1 or 2");
    const std::intptr_t handle = stream > 0 && device().first != kDLCPU ? stream.value_or(0) : 0;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const ga::stream_scope consumer(reinterpret_cast<ga::stream::native_type>(handle));
    const auto lent = copy == true ? ga::device_view(values.eval()) : ga::device_view(values);
    if (max_version && max_version->first >= 1) return capsule_of(ga::to_dlpack(lent));
    return capsule_of(ga::to_dlpack_legacy(lent));
  }
};

inline void bind_result(nb::module_& scope) {
  nb::class_<result>(scope, "Result")
      .def("__dlpack_device__", &result::device)
      .def("__dlpack__", &result::lend, nb::kw_only(), nb::arg("stream") = nb::none(),
           nb::arg("max_version") = nb::none(), nb::arg("dl_device") = nb::none(),
           nb::arg("copy") = nb::none());
  const nb::exception<ga::error> translated(scope, "Error", PyExc_RuntimeError);
}

}  // namespace python_array
