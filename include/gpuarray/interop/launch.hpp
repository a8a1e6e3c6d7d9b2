#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <gpuarray/array/device_view.hpp>
#include <gpuarray/interop/launch_shape.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

/// One launch of a kernel of the user's, which sees arrays as pointers.
class kernel_call {
 public:
  explicit kernel_call(const char* name) : name_(name) {}

  /// What the kernel gets for the argument at `position`. `Writes` matters only for an operand.
  template <bool Writes, class Argument>
  decltype(auto) pass(std::size_t position, Argument& argument) {
    if constexpr (operand<Argument>) {
      static_assert(in_memory<Argument>,
                    "gpuarray: a kernel cannot take an expression; pass e.eval()");
      check_writable<writable<Argument> || !Writes>();
      note(position, {&region_of(argument), Writes});
      return argument.data();
    } else {
      return argument;
    }
  }

  /// Each value has the type of its parameter.
  template <class... Values>
  void run(CUfunction kernel, const launch_shape& shape, const Values&... values) {
    admit_shape(name_, kernel, shape);
    const auto& [grid, block, shared_bytes] = shape;
    std::array<const void*, sizeof...(Values)> addresses{static_cast<const void*>(&values)...};
    const dims shown = uses_.empty() ? dims{} : uses_.front().elements->shape;
    admit_unknown_writes();
    operation work(name_, shown, uses_);
    check_driver(
        driver().launch(kernel, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared_bytes,
                        work.launch().stream, const_cast<void**>(addresses.data()), nullptr),
        "launching a kernel");
  }

 private:
  void note(std::size_t position, const use& operand_use) {
    const region& elements = *operand_use.elements;
    if (!elements.is_contiguous()) {
      throw value_error(message(name_, ": argument ", position + 1, ", with shape ", elements.shape,
                                " and strides ", elements.strides,
                                ", is not contiguous; pass its eval(), or to_mdspan of it"));
    }
    uses_.push_back(operand_use);
  }

  const char* name_;
  use_list uses_;
};

template <class Parameter>
inline constexpr bool points_to_writable =
    std::is_pointer_v<Parameter> && !std::is_const_v<std::remove_pointer_t<Parameter>>;

}  // namespace detail

/// Launches a `__global__` function on the current stream, in order with other operations, and does
/// not wait. Arrays and contiguous views become pointers. A `const T*` parameter counts as a read,
/// so that kernels on several streams can share an input.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const launch_shape& shape, Arguments&&... arguments) {
  static_assert(sizeof...(Arguments) == sizeof...(Parameters),
                "gpuarray: launch needs one argument for each parameter of the kernel");
  if constexpr (sizeof...(Arguments) == sizeof...(Parameters)) {
    cudaFunction_t function = nullptr;
    detail::backend::check(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(kernel)),
                           "launch: finding the __global__ function");
    detail::kernel_call call("launch");
    [&]<std::size_t... K>(std::index_sequence<K...>) {
      call.run<Parameters...>(function, shape,
                              call.pass<detail::points_to_writable<Parameters>>(K, arguments)...);
    }(std::index_sequence_for<Arguments...>{});
  }
}

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const launch_extent& grid, const launch_extent& block,
            Arguments&&... arguments) {
  gpuarray::launch(kernel, launch_shape{grid, block}, arguments...);
}

}  // namespace GPUARRAY_NAMESPACE
