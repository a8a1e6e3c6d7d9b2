#pragma once

#include <cstddef>
#include <cstdint>

#include <gpuarray/backend/cpu/stream.hpp>
#include <gpuarray/backend/cpu/tiles.hpp>
#include <gpuarray/base/plans.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// Reduces `value(i)` for i below `size`, in independent lanes that can share a vector register.
template <class Reducer, class Value>
auto reduce_tile(const Reducer reducer, int size, std::int64_t first_index, const Value value) {
  constexpr int lanes = 16;
  auto total = reducer.start();
  int i = 0;
  if (size >= 2 * lanes) {
    typename Reducer::state states[lanes];
    for (auto& state : states) state = total;
    for (; i + lanes <= size; i += lanes) {
      for (int lane = 0; lane < lanes; ++lane) {
        states[lane] = reducer.add(states[lane], value(i + lane), first_index + i + lane);
      }
    }
    for (const auto& state : states) total = reducer.merge(total, state);
  }
  for (; i < size; ++i) total = reducer.add(total, value(i), first_index + i);
  return total;
}

/// Merges `state_of(i)` for i from `begin` to `end` as a balanced tree, which keeps sums accurate.
template <class Reducer, class StateOf>
typename Reducer::state merge_pairwise(const Reducer& reducer, std::int64_t begin, std::int64_t end,
                                       const StateOf& state_of) {
  if (end - begin <= 1) return begin < end ? state_of(begin) : reducer.start();
  const std::int64_t middle = begin + (end - begin) / 2;
  const auto first_half = merge_pairwise(reducer, begin, middle, state_of);
  return reducer.merge(first_half, merge_pairwise(reducer, middle, end, state_of));
}

/// One thread's part in a reduction.
template <class Formula, class Reducer, class Output>
class reduction_worker {
 public:
  using state = typename Reducer::state;

  reduction_worker(const Formula& formula, const Reducer& reducer, const reduction_plan& plan)
      : formula_(formula), reducer_(reducer), plan_(plan), reader_(1) {}

  /// Reduces one share of one output, a tile of the reduced axes at a time.
  void reduce_one(std::int64_t output, std::int64_t share, const tiling& tiles) {
    const at_type home = at_type{}.moved(plan_.kept, output);
    const auto state_of = [&](std::int64_t index) {
      const tile part = tiles[index];
      state result;
      with_values(part, home, [&](const auto& value) {
        result = reduce_tile(reducer_, part.size(), plan_.first_index + part.first_index(), value);
      });
      return result;
    };
    const state total = merge_pairwise(reducer_, start_of(share, tiles.count()),
                                       start_of(share + 1, tiles.count()), state_of);
    deliver(total, output, share, home.bytes[0]);
  }

  /// Reduces one share of a tile of outputs, a step of the reduced axes at a time.
  void reduce_many(const tile& outputs, std::int64_t share) {
    constexpr std::int64_t run_length = 256;  // sums of runs keep the totals accurate
    const Reducer reducer = reducer_;
    const int size = outputs.size();
    state totals[tuning::cpu_tile_elements];
    state run[tuning::cpu_tile_elements];
    for (int i = 0; i < size; ++i) totals[i] = run[i] = reducer.start();

    const std::int64_t end = start_of(share + 1, plan_.reduced.size());
    for (std::int64_t step = start_of(share, plan_.reduced.size()); step < end; ++step) {
      with_values(outputs, at_type{}.moved(plan_.reduced, step), [&](const auto& value) {
        const std::int64_t index = plan_.first_index + step;
        for (int i = 0; i < size; ++i) run[i] = reducer.add(run[i], value(i), index);
      });
      if ((step + 1) % run_length != 0 && step + 1 != end) continue;
      for (int i = 0; i < size; ++i) {
        totals[i] = reducer.merge(totals[i], run[i]);
        run[i] = reducer.start();
      }
    }
    const tile_view view(outputs, 0, 0);
    const std::int64_t first = outputs.first_index();
    view.for_each([&](int i, std::int64_t offset) {
      deliver(totals[i], first + i, share, view.address + offset * std::int64_t{sizeof(Output)});
    });
  }

 private:
  using at_type = cursor<1 + Formula::inputs::size>;

  [[nodiscard]] std::int64_t start_of(std::int64_t share, std::int64_t count) const {
    return count * share / plan_.shares;
  }

  /// Calls `use(value)`, where `value(i)` is the formula at element i of `part`.
  template <class Use>
  void with_values(const tile& part, const at_type& at, const Use& use) {
    const auto inputs = reader_.read(part, at);
    Formula formula = formula_;
    if constexpr (Formula::reductions == 0) {
      use([formula, inputs](int i) { return evaluate(formula, inputs, i); });
    }
    formula.template visit_reductions<0>([&](auto& inner, auto first) {
      tile_reader<typename decltype(inner.operand)::inputs> inner_reader(1 + first);
      decltype(inner.reducer.start()) states[tuning::cpu_tile_elements];
      const int size = part.size();
      for (int i = 0; i < size; ++i) states[i] = inner.reducer.start();
      for (std::int64_t step = 0; step < plan_.nested.size(); ++step) {
        const auto values = inner_reader.read(part, at.moved(plan_.nested, step));
        for (int i = 0; i < size; ++i) {
          states[i] = inner.reducer.add(states[i], evaluate(inner.operand, values, i), step);
        }
      }
      use([&](int i) {
        inner.value = inner.reducer.finish(states[i]);
        return evaluate(formula, inputs, i);
      });
    });
  }

  void deliver(const state& total, std::int64_t output, std::int64_t share, std::intptr_t address) {
    if (plan_.partials != nullptr) {
      reinterpret_cast<state*>(plan_.partials)[share * plan_.kept.size() + output] = total;
    } else {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      *reinterpret_cast<Output*>(address) = convert<Output>(reducer_.finish(total));
    }
  }

  const Formula& formula_;
  const Reducer& reducer_;
  const reduction_plan& plan_;
  tile_reader<typename Formula::inputs> reader_;
};

template <class Output, class Formula, class Reducer>
void run_reduction(const queue& on, const Formula& formula, const Reducer& reducer,
                   const reduction_plan& plan) {
  submit(on, [=] {
    constexpr std::int64_t few = 32;  // a loop this short is not worth vectorising
    const std::int64_t outputs = plan.kept.size();
    const bool many_at_once = outputs >= few && (!plan.along_reduced || plan.reduced.size() < few);
    const tiling tiles(many_at_once ? plan.kept : plan.reduced);
    const std::int64_t count = many_at_once ? tiles.count() : outputs;
    parallel_for(count * plan.shares, outputs * plan.reduced.size(),
                 [&](std::int64_t begin, std::int64_t end) {
                   reduction_worker<Formula, Reducer, Output> worker(formula, reducer, plan);
                   for (std::int64_t task = begin; task < end; ++task) {
                     if (many_at_once) {
                       worker.reduce_many(tiles[task % count], task / count);
                     } else {
                       worker.reduce_one(task % count, task / count, tiles);
                     }
                   }
                 });
  });
}

/// Finishes the outputs of `kept` from `shares` partial states each.
template <class Output, class Reducer>
void run_second_stage(const queue& on, const Reducer& reducer, const loop_nest& kept,
                      const std::byte* partials, std::int64_t shares) {
  submit(on, [=] {
    const auto* states = reinterpret_cast<const typename Reducer::state*>(partials);
    const std::int64_t outputs = kept.size();
    parallel_for(outputs, outputs * shares, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t i = begin; i < end; ++i) {
        const auto total = merge_pairwise(
            reducer, 0, shares, [&](std::int64_t share) { return states[share * outputs + i]; });
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        *reinterpret_cast<Output*>(cursor<1>{}.moved(kept, i).bytes[0]) =
            convert<Output>(reducer.finish(total));
      }
    });
  });
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
