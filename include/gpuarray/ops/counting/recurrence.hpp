#pragma once

#include <cstdint>

#include <gpuarray/array/expr/map.hpp>
#include <gpuarray/functors/counting/scans.hpp>
#include <gpuarray/ops/algorithm.hpp>
#include <gpuarray/plan/recurrence.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

/// `operands` are the result and the inputs. `initial` has no memory if it was a scalar.
[[gnu::noinline]] inline void launch_recurrence(
    const char* name, launch_operands operands, const region& initial, int axis,
    callback<void(const backend::queue&, const recurrence_plan&)> run) {
  const dims& shape = operands.uses.front().elements->shape;
  const axis_set along{1U << axis};
  const dims others = select(shape, ~along);
  const region starts = initial.with(
      with_new_axes({others, initial.strides_over(others), initial.offset}, along, shape.size()));
  operands.uses.push_back(reading(starts));
  const recurrence_plan all = plan_recurrence(shape, operands.over(shape), axis);
  operation work(name, shape, operands.uses);
  for_each_piece(all.lines, narrow::indices_and_offsets,
                 [&](const loop_nest& lines) { run(work.launch(), {lines, all.steps}); });
}

template <class Result, class First, class... Inputs, class Functor, class Initial, class... Es>
auto scan_as(types<Result, First, Inputs...> /*signature*/, const user_function<Functor>& function,
             const Initial& initial, std::int64_t axis, const Es&... es) {
  static_assert(element<Result>, "gpuarray: the function of a scan must return one number");
  using state = compute_t<Result>;
  constexpr const char* name = "scan";
  const dims shape = node_over(name, es...)->shape;
  const int along = checked_axis(name, axis, shape.size());
  recurrence<Functor, Result, stored_t<Inputs>...> step{function, {}};
  if constexpr (scalar<Initial>) {
    step.initial = convert_scalar<state>(name, initial);
  } else {
    check_broadcasts_to(name, initial.shape(), select(shape, ~axis_set{1U << along}));
  }
  device_array<host_t<Result>> result(uninitialized{name}, shape);
  if (result.size() == 0) return result;

  region starts;
  if constexpr (!scalar<Initial>) starts = stored_as<state>(name, initial);
  const region inputs[] = {stored_as<Inputs>(name, es)...};
  launch_operands operands{writing(region_of(result))};
  for (const region& each : inputs) operands.uses.push_back(reading(each));
  launch_recurrence(name, operands, starts, along,
                    [&](const backend::queue& on, const recurrence_plan& plan) {
                      backend::run_recurrence(on, step, plan);
                    });
  return result;
}

}  // namespace detail

namespace since_0_2 {

/// `y[k] = functor(y[k - 1], es[k]...)` along `axis` of the broadcast operands, where `y[-1]` is
/// `initial`. Lines run side by side, each in order. `functor` is as for `map`.
template <class Functor, detail::operand_or_scalar Initial, class... Es>
  requires detail::arguments<Es...>
[[nodiscard]] auto scan(Functor functor, const Initial& initial, std::int64_t axis,
                        const Es&... es) {
  using function = detail::user_function<Functor>;
  using signature =
      typename function::template signature<typename detail::argument_type<Initial>::type,
                                            typename detail::argument_type<Es>::type...>;
  return detail::scan_as(signature{}, detail::function_from(functor), initial, axis, es...);
}

}  // namespace since_0_2
}  // namespace GPUARRAY_NAMESPACE
