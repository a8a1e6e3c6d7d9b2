#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <gpuarray/backend/cuda/kernels/elementwise.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

inline constexpr int stepwise_rank = 4;

template <class Formula>
inline constexpr bool has_many_inputs = false;
template <class Inputs, class Indices, class... Bindings>
inline constexpr bool has_many_inputs<let<Inputs, Indices, Bindings...>> =
    Inputs::size > tuning::let_inputs;

/// Narrow elements take a whole register each.
template <class Let, class... Outputs>
inline constexpr int stepwise_width =
    tuning::stepwise_pack_bytes / (sizeof...(Outputs) > tuning::stepwise_few_outputs ? 2 : 1) /
    widest_size(concat_t<typename Let::inputs, type_list<float, Outputs...>>{});

template <class Let>
inline constexpr int stepwise_threads = Let::inputs::size > tuning::stepwise_long_inputs
                                            ? tuning::stepwise_long_threads
                                        : widest_size(typename Let::inputs{}) > 4
                                            ? tuning::stepwise_wide_threads
                                            : tuning::stepwise_threads;

struct stepwise_operand {
  char* data;
  std::int64_t step;  // in bytes, from one element of a pack to the next
  int strides[stepwise_rank];
};

struct stepwise_grid {
  divider extents[stepwise_rank - 1];  // the second counts packs
  std::uint32_t threads;
  std::uint32_t plane_size;  // the last row of a plane may be short
  int pack_rows;             // 1 if the second axis is shorter than a pack, and then steps are 0
};

template <int N>
struct stepwise_arguments {
  stepwise_grid grid;
  stepwise_operand operands[N];
};

/// A thread's pack, which runs along the second axis so that a stencil's rows meet in the cache. It
/// runs backwards: a short pack then overlaps the one before it, and no load needs a branch.
template <int V>
struct column {
  int coordinates[stepwise_rank];
  int count;

  /// Calls `use(j, address)` for each element.
  template <class T, class Use>
  GPUARRAY_DEVICE void for_each(const stepwise_operand& operand, const Use& use) const {
    int offset = 0;
#pragma unroll
    for (int axis = 0; axis < stepwise_rank; ++axis) {
      offset += coordinates[axis] * operand.strides[axis];
    }
    char* at = operand.data + std::int64_t{offset} * int{sizeof(T)};
    // Multiplying by j would crowd the pipe that does the arithmetic, and cost a stencil 20%.
#pragma unroll
    for (int j = 0; j < V; ++j, at += operand.step) use(j, at);
  }

  template <class T>
  using loaded = std::conditional_t<element<T>, unpacked<T, V>, pack<T, V>>;

  template <class T>
  [[nodiscard]] GPUARRAY_DEVICE loaded<T> load(const stepwise_operand& from) const {
    loaded<T> result;
    for_each<T>(from, [&](int j, const char* at) {
      if constexpr (element<T>) {
        result.values[j] = *reinterpret_cast<const T*>(at);
      } else if (j == 0) {
        result = {{reinterpret_cast<std::int64_t>(at), from.step}};
      }
    });
    return result;
  }

  template <class T>
  GPUARRAY_DEVICE void store(const stepwise_operand& to, const pack<T, V>& values) const {
    for_each<T>(to, [&](int j, char* at) {
      if (j < count) *reinterpret_cast<T*>(at) = values.get(j);
    });
  }
};

template <class... Outputs, class Let, int V>
GPUARRAY_DEVICE void run_column(const Let& formula, const stepwise_operand* operands,
                                const column<V>& at) {
  const auto load = [&](auto type, int number) {
    return at.template load<typename decltype(type)::type>(operands[sizeof...(Outputs) + number]);
  };
  run_bindings<V>(formula, load, evaluating<V>{at.count}, [&](const auto& body, const auto& packs) {
    deliver_results<V, Outputs...>(body, packs, at.count,
                                   [&](int k, const auto& out) { at.store(operands[k], out); });
  });
}

template <class... Outputs, class Arguments, class Let>
GPUARRAY_DEVICE void run_stepwise_block(const Arguments& arguments, const Let& formula) {
  constexpr int width = stepwise_width<Let, Outputs...>;
  const stepwise_grid& grid = arguments.grid;
  std::uint32_t rest = blockIdx.x * stepwise_threads<Let> + threadIdx.x;
  const bool exists = rest < grid.threads;
  column<width> at{};
#pragma unroll
  for (int axis = 0; axis + 1 < stepwise_rank; ++axis) {
    at.coordinates[axis] = static_cast<int>(grid.extents[axis].divide(rest));
  }
  at.coordinates[stepwise_rank - 1] = static_cast<int>(rest);
  std::uint32_t last_row = grid.plane_size - 1 - at.coordinates[0];
  grid.extents[0].divide(last_row);
  const int first_row = at.coordinates[1] * grid.pack_rows;
  at.count = built_in::min(static_cast<int>(last_row) + 1 - first_row, grid.pack_rows);
  at.coordinates[1] = first_row + at.count - 1;
  wait_for_previous_kernel();
  if (exists && at.count > 0) run_column<Outputs...>(formula, arguments.operands, at);
}

/// The elementwise kernel for a `let` with many inputs. It loads them as each binding needs them,
/// an element at a time, which takes few registers and little code.
template <class Let, class... Outputs>
__global__ void __launch_bounds__(stepwise_threads<Let>) stepwise_kernel(
    GPUARRAY_GRID_CONSTANT stepwise_arguments<operand_count<Let, Outputs...>> arguments,
    GPUARRAY_GRID_CONSTANT Let formula) {
  run_stepwise_block<Outputs...>(arguments, formula);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
