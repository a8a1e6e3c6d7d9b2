#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include <gpuarray/backend/cpu/accumulate.hpp>
#include <gpuarray/backend/cpu/evaluate.hpp>
#include <gpuarray/backend/cpu/fetch.hpp>
#include <gpuarray/formula/fetch.hpp>
#include <gpuarray/plan/program.hpp>

// Runs a program a tile at a time. Each part is one vectorised loop, and its slot a buffer.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// One loop is faster than several, if it vectorises and the processor can follow its streams.
template <job Job, class Let>
inline constexpr int most_rank = -1;
template <job Job, class Inputs, class Indices, class... Bindings>
  requires(Job != job::rows && Inputs::size <= tuning::cpu_let_inputs &&
           !(is_fetch<typename Bindings::body> || ...) &&
           !(has_varying_root<typename Bindings::body, false> || ...))
inline constexpr int most_rank<Job, let<Inputs, Indices, Bindings...>> = max_rank;

/// The code for one kind of part. It has one of the two functions.
struct part_code {
  int result_bytes;
  void (*compute)(const void* body, const tile& part, const void* const* sources, void* result);
  void (*reduce)(const void* body, const tiling& tiles, std::int64_t band,
                 callback<const void*(const tile&)> operand, void* results);
  bool fetches = false;
  bool names_positions = false;
  bool only_stores = false;  ///< each output is a source as it lies in its slot
};

template <class Body>
inline constexpr bool only_stores = false;
template <class Indices, class... Ts>
inline constexpr bool only_stores<indexed_call<to_outputs<Ts...>, Indices, input<Ts>...>> =
    (std::is_same_v<Ts, typename source<Ts>::value_type> && ...);

template <class Body, bool InRows>
void compute_part(const void* body, const tile& part, const void* const* sources, void* result) {
  evaluate<InRows && !is_per_row<Body>>(*static_cast<const Body*>(body), part,
                                        static_cast<typename Body::result*>(result),
                                        reader_for<Body>::typed(sources));
}

template <class Body, bool InRows, class... Outputs>
void write_part(const void* body, const tile& part, const void* const* sources, void* /*result*/) {
  write_tile<InRows, Outputs...>(*static_cast<const Body*>(body), part,
                                 reader_for<Body>::typed(sources));
}

template <class Body>
void reduce_part(const void* body, const tiling& tiles, std::int64_t band,
                 callback<const void*(const tile&)> operand, void* results) {
  const Body& reduction = *static_cast<const Body*>(body);
  auto argument = detail::get<0>(reduction.arguments);
  tile_evaluator<decltype(argument)> evaluator;
  const auto values_of = [&](const tile& part) {
    const void* const source = operand(part);
    return evaluator.values(argument, part, reader_for<Body>::typed(&source));
  };
  reduce_band(reduction.function.reducer, tiles, band,
              tile_values<typename decltype(argument)::result>(values_of),
              static_cast<typename Body::result*>(results));
}

template <class Body, bool InRows, class... Outputs>
constexpr part_code code_of() {
  constexpr int bytes = sizeof(typename Body::result);
  if constexpr (work_of<Body> == work::row_reduction) {
    return {bytes, nullptr, reduce_part<Body>};
  } else if constexpr (is_fetch<Body>) {
    return {bytes, fetch_part<Body>, nullptr, true};
  } else if constexpr (element<typename Body::result>) {
    return {bytes, compute_part<Body, InRows>, nullptr, false,
            std::is_same_v<Body, input<position>>};
  } else {
    return {0, write_part<Body, InRows, Outputs...>, nullptr, false, false, only_stores<Body>};
  }
}

template <bool InRows, class... Outputs, class... Kinds>
const part_code* codes_of(const program<Kinds...>& /*of*/) {
  static constexpr part_code codes[] = {code_of<Kinds, InRows, Outputs...>()...};
  return codes;
}

struct two_words {
  std::uint64_t words[2];
};

/// A `source` whose type is chosen at run time. Positions need none.
struct any_source {
  std::shared_ptr<void> state;
  const void* (*read)(void* state, const tile& part, int k);

  template <class T>
  static any_source of() {
    void (*const destroy)(void*) = [](void* own) { delete static_cast<source<T>*>(own); };
    return {{static_cast<void*>(new source<T>), destroy},
            [](void* own, const tile& part, int k) -> const void* {
              return static_cast<source<T>*>(own)->read(part, k);
            }};
  }

  static any_source of(input_format format, int itemsize) {
    if (format == input_format::half) return of<half>();
    if (format == input_format::position) return {};
    if (itemsize <= 2) return itemsize == 1 ? of<std::uint8_t>() : of<std::uint16_t>();
    if (itemsize <= 8) return itemsize == 4 ? of<std::uint32_t>() : of<std::uint64_t>();
    return of<two_words>();
  }
};

/// One thread's run of a program, whose inputs are the last operands of `nest`.
class tile_machine {
 public:
  /// Values stay in their slots for a band of `across` tiles.
  tile_machine(const program_parts& of, const part_code* codes, const loop_nest& nest,
               std::int64_t across = 1)
      : parts_(of.parts),
        codes_(codes),
        order_(of, keeping::parts, 1),
        first_input_(static_cast<int>(nest.operands.size() - of.inputs.size())),
        across_(across),
        buffer_lines_(lines_for(of, codes)),
        buffers_(new line[order_.slots * across * buffer_lines_]),
        slots_(order_.slots),
        output_of_(outputs_of(of, codes, nest)) {
    for (const input_format format : of.inputs) {
      sources_.push_back(
          any_source::of(format, nest.operands[first_input_ + sources_.size()].itemsize));
    }
  }

  /// Runs a program that has no reductions, and gives the values of its last part.
  const void* run(const tile& part) {
    run(0, order_.tasks.size(), part, 0);
    return values_in(order_.tasks.back().slot, 0);
  }

  /// Runs a statement. Where they can, its parts compute straight into the outputs.
  void write(const tile& part) {
    writes_directly_ = !output_of_.empty();
    for (int k = 0; k < first_input_ && writes_directly_; ++k)
      writes_directly_ = part.view(k).is_dense();
    run(0, order_.tasks.size() - (writes_directly_ ? 1 : 0), part, 0);
  }

  /// Runs each reduction over a band and then the last part, while the band is in the cache.
  void run_band(const tiling& tiles, std::int64_t band, std::int64_t output_cols) {
    std::size_t first = 0;
    for (std::size_t end = 0; end < order_.tasks.size(); ++end) {
      const task& last = order_.tasks[end];
      if (last.value < 0 || !parts_[last.value].reduces) continue;
      const auto operand = [&](const tile& part) {
        run(first, end, part, part.col / tuning::cpu_tile_elements);
        return values_in(last.sources[0], part.col / tuning::cpu_tile_elements);
      };
      const program_part& reduction = parts_[last.value];
      codes_[reduction.kind].reduce(reduction.body.get(), tiles, band, operand,
                                    buffer_of(last.slot, 0));
      first = end + 1;
    }
    for (std::int64_t i = 0; i < ceil_div(output_cols, tuning::cpu_tile_elements); ++i) {
      tile part = tiles.at(band * across_ + i);
      if (output_cols == 1) part.cols = 1;
      run(first, order_.tasks.size(), part, i);
    }
  }

 private:
  static constexpr int no_output = -1;

  struct alignas(64) line {
    std::byte bytes[64];
  };

  /// The extra line keeps the buffers from competing for the same sets of the cache.
  static std::int64_t lines_for(const program_parts& of, const part_code* codes) {
    int widest = sizeof(std::int64_t);
    for (const program_part& each : of.parts)
      widest = max_of(widest, codes[each.kind].result_bytes);
    return tuning::cpu_tile_elements * widest / int{sizeof(line)} + 1;
  }

  /// For each part, the output that it is, or `no_output`. Empty if the last part has work to do.
  static std::vector<int> outputs_of(const program_parts& of, const part_code* codes,
                                     const loop_nest& nest) {
    const program_part& last = of.parts.back();
    if (!codes[last.kind].only_stores) return {};
    // A fetch passes the end of its tile.
    for (const program_part& each : of.parts) {
      if (codes[each.kind].fetches || codes[each.kind].names_positions) return {};
    }
    std::vector<int> outputs(of.parts.size(), no_output);
    for (int k = 0; k < static_cast<int>(last.sources.size()); ++k) {
      const int source = last.sources[k];
      if (source < 0 || outputs[source] != no_output || is_also_read(nest, k)) return {};
      outputs[source] = k;
    }
    return outputs;
  }

  void* buffer_of(int slot, std::int64_t tile_in_band) {
    const std::int64_t buffer = slot + (slot < order_.row_slots ? 0 : tile_in_band * order_.slots);
    return &buffers_[buffer * buffer_lines_];
  }

  const void* values_in(int slot, std::int64_t tile_in_band) {
    slot_contents& held = slots_[slot];
    if (held.values == nullptr) {
      auto* const room = static_cast<std::int64_t*>(buffer_of(slot, tile_in_band));
      held.values = list_positions(held.positions, room);
    }
    return held.values;
  }

  void run(std::size_t first, std::size_t end, const tile& part, std::int64_t tile_in_band) {
    for (int slot = 0; slot < order_.slots; ++slot)
      slots_[slot].values = buffer_of(slot, tile_in_band);
    for (; first < end; ++first) {
      const task& next = order_.tasks[first];
      slots_[next.slot] =
          next.value < 0 ? load(~next.value, part) : compute(next, part, tile_in_band);
    }
  }

  slot_contents load(int number, const tile& part) {
    const any_source& input = sources_[number];
    if (input.read == nullptr) return {nullptr, part.view(first_input_ + number)};
    return {input.read(input.state.get(), part, first_input_ + number)};
  }

  /// What a later pass along the rows may read must be in its buffer.
  slot_contents compute(const task& next, tile part, std::int64_t tile_in_band) {
    const program_part& computed = parts_[next.value];
    const part_code& code = codes_[computed.kind];
    if (code.names_positions && order_.row_slots == 0 && slots_[next.sources[0]].values == nullptr)
      return slots_[next.sources[0]];
    arguments_.clear();
    for (const int slot : next.sources) {
      if (!code.fetches || !fetches_by_row(part)) values_in(slot, tile_in_band);
      arguments_.push_back(code.fetches ? &slots_[slot] : slots_[slot].values);
    }
    if (computed.per_row) part.cols = 1;
    const int output = writes_directly_ ? output_of_[next.value] : no_output;
    void* const result = output == no_output ? buffer_of(next.slot, tile_in_band)
                                             : part.view(output).at<std::byte>(0, 0);
    code.compute(computed.body.get(), part, arguments_.data(), result);
    return {result};
  }

  const small_vector<program_part>& parts_;
  const part_code* codes_;
  schedule order_;
  int first_input_;
  std::int64_t across_;
  std::int64_t buffer_lines_;
  std::unique_ptr<line[]> buffers_;
  std::vector<any_source> sources_;
  std::vector<slot_contents> slots_;
  std::vector<const void*> arguments_;
  std::vector<int> output_of_;
  bool writes_directly_ = false;
};

}  // namespace GPUARRAY_NAMESPACE::detail::backend
