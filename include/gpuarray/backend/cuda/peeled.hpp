#pragma once

#include <cstdint>
#include <utility>

#include <gpuarray/backend/cuda/elementwise.hpp>
#include <gpuarray/backend/cuda/kernels/peeled.hpp>
#include <gpuarray/plan/peeling.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

static_assert(peeled_rank == stepwise_rank);

template <class Whole, class Loading, class... Outputs>
inline constexpr bool fits_peeled =
    sizeof(tuple<interior_arguments<Loading, Outputs...>, Loading, read_ahead,
                 border_arguments<Whole, operand_count<Whole, Outputs...>>>) < parameter_bytes;

template <class Let, class... Outputs>
concept gains_by_peeling =
    peeling<Let>::facts.routing_work * int{sizeof(float)} >
        tuning::unpeeled_rolls*(int{sizeof(Outputs)} + ...) &&
    fits_peeled<Let, decltype(peeling<Let>::loading(std::declval<Let>())), Outputs...>;

inline void describe_border(const peeled_nest& plan, border_slabs& slabs,
                            stepwise_operand* operands) {
  const auto narrowed = [](std::int64_t count) { return static_cast<std::uint32_t>(count); };
  std::uint32_t end = 0;
  for (int axis = 0; axis < peeled_rank; ++axis) {
    slabs.axes[axis] = {1, 0, 1, end};
    if (axis >= plan.whole.rank()) continue;
    end += narrowed(plan.slab(axis).product());
    slabs.axes[axis] = {narrowed(plan.whole.extents[axis]), narrowed(plan.first[axis]),
                        narrowed(plan.extents[axis]), end};
  }
  const dims axes = every_axis(peeled_rank);
  for (const strided_operand& each : plan.whole.operands) *operands++ = stepwise_along(axes, each);
}

template <class... Outputs, class Whole, class Loading>
void run_peeled(const queue& on, const Whole& whole, const Loading& loading,
                const peeled_nest& plan) {
  constexpr int threads = interior_threads<Loading>;
  border_arguments<Whole, operand_count<Whole, Outputs...>> border{{}, {}, whole};
  describe_border(plan, border.slabs, border.operands);

  interior_arguments<Loading, Outputs...> arguments;
  std::uint32_t& blocks = border.slabs.first_block;
  read_ahead ahead{};
  if constexpr (has_many_inputs<Loading>) {
    describe_stepwise(plan.interior, stepwise_width<Loading, Outputs...>, threads,
                      arguments.operands, arguments.grid);
    blocks = static_cast<std::uint32_t>(ceil_div(arguments.grid.threads, threads));
  } else {
    arguments = describe_elementwise<operand_count<Loading, Outputs...>>(
        plan.interior, pack_width<Whole, Outputs...>);
    blocks = blocks_for<Whole>(arguments);
    ahead = plan_read_ahead(plan.interior, sizeof...(Outputs), blocks, on.device);
  }
  const std::int64_t border_blocks = ceil_div(plan.whole.size() - plan.interior.size(), threads);
  launch(on, GPUARRAY_KERNEL(peeled_kernel, Whole, Loading, Outputs...),
         static_cast<unsigned>(blocks + border_blocks), threads, arguments, loading, ahead, border);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
