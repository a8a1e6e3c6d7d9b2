#pragma once

#include <cstddef>
#include <cstdint>

#include <gpuarray/backend/cuda/entry_point.hpp>
#include <gpuarray/backend/cuda/kernels/grid.hpp>
#include <gpuarray/support/numbers.hpp>

// `GPUARRAY_KERNEL(name, template arguments...)` names a kernel, whether nvcc compiles it now or
// NVRTC at its first use. Both kinds of file make the same handle, so one program may mix them.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// A kernel as one device has loaded it.
struct loaded_kernel {
  CUfunction function;
  /// The architecture that it was compiled for, as in `__CUDA_ARCH__`. That may be older than the
  /// device's, and older than the PTX version, which link-time optimisation raises.
  int architecture;
};

struct erased_kernel {
  const void* identity;  ///< its address, or for NVRTC its spelling
  loaded_kernel (*load)(const void* identity, int device);
};

template <class... Parameters>
struct kernel_handle : erased_kernel {};

/// The device must be current.
inline const loaded_kernel& load_kernel(erased_kernel kernel, int device) {
  struct memory {
    const void* identity;
    int device;
    loaded_kernel loaded;
  };
  constexpr std::uintptr_t slots = 251;
  thread_local memory remembered[slots] = {};
  memory& slot = remembered[reinterpret_cast<std::uintptr_t>(kernel.identity) % slots];
  if (slot.identity != kernel.identity || slot.device != device) {
    slot = {kernel.identity, device, kernel.load(kernel.identity, device)};
  }
  return slot.loaded;
}

inline loaded_kernel load_by_address(const void* kernel, int /*device*/) {
  cudaFuncAttributes attributes{};
  CUfunction function = nullptr;
  check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
  check(cudaGetFuncBySymbol(&function, kernel), "loading a kernel");
  return {function, min_of(10 * attributes.ptxVersion, newest_architecture)};
}

template <class... Parameters>
kernel_handle<Parameters...> compiled_ahead(void (*kernel)(Parameters...)) {
  return {{reinterpret_cast<const void*>(kernel), load_by_address}};
}

#if GPUARRAY_USES_NVRTC

/// The library behind gpuarray::jit defines it, in jit/loader.hpp.
loaded_kernel load_by_spelling(const void* spelling, int device);

template <std::size_t Size>
struct kernel_name {
  constexpr kernel_name(const char (&text)[Size]) {
    for (std::size_t i = 0; i < Size; ++i) letters[i] = text[i];
  }
  char letters[Size] = {};
};

// A kernel's template takes types, or a type and a number.
template <class... Types>
struct kernel_arguments {};
template <class Type, int Number>
struct numbered_kernel_arguments {};
template <class... Types>
kernel_arguments<Types...> arguments_of();
template <class Type, int Number>
numbered_kernel_arguments<Type, Number> arguments_of();

template <std::size_t... Bytes>
struct parameter_sizes {};

/// All that NVRTC must know, in the host compiler's words, which jit/spelling.hpp takes apart.
/// `typeid` would not do, since the demangler refuses a name of more than 1024 characters.
template <kernel_name Name, class Sizes, class Arguments>
const char* kernel_spelling() {
  return __PRETTY_FUNCTION__;
}

template <kernel_name Name, class Arguments, class... Parameters>
kernel_handle<Parameters...> compiled_at_first_use(kernel_handle<Parameters...> /*signature*/) {
  using sizes = parameter_sizes<sizeof(Parameters)...>;  // NOLINT(bugprone-sizeof-expression)
  return {{kernel_spelling<Name, sizes, Arguments>(), load_by_spelling}};
}

// The kernel is named only inside `decltype`, so the host compiler never instantiates its body.
#define GPUARRAY_KERNEL(name, ...)                                     \
  compiled_at_first_use<#name, decltype(arguments_of<__VA_ARGS__>())>( \
      decltype(compiled_ahead(name<__VA_ARGS__>)){})
#else
#define GPUARRAY_KERNEL(name, ...) compiled_ahead(name<__VA_ARGS__>)
#endif

}  // namespace GPUARRAY_NAMESPACE::detail::backend
