#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <gpuarray/backend/cuda/algorithm_tuning.hpp>
#include <gpuarray/backend/cuda/kernels/grid.hpp>
#include <gpuarray/backend/cuda/kernels/indexer.hpp>
#include <gpuarray/formula/fetch.hpp>
#include <gpuarray/support/numbers.hpp>

// A block takes some lines from end to end, a tile of steps at a time. All its threads move the
// tile through shared memory, each operand in the order of its own memory. Then one thread runs
// each line, while the loads of the next tile are in flight. So the loads do not depend on the
// number of lines, nor on their direction.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// How many values of each input fit in so many registers: a power of two.
template <class... Ts>
constexpr int values_in(int words, type_list<Ts...> /*inputs*/) {
  int values = tuning::recurrence_most_loads;
  while (values > 1 && values * (0 + ... + ceil_div(sizeof(Ts), 4)) > words) values /= 2;
  return values;
}

/// The elements of a tile for each thread, which must fit both its registers and shared memory.
template <class Result, class... Ts>
constexpr int recurrence_share(type_list<Ts...> inputs) {
  constexpr int bytes = tuning::recurrence_threads * (sizeof(Result) + ... + sizeof(Ts));
  int values = values_in(tuning::recurrence_load_words, inputs);
  while (values > 1 && values * bytes >= tuning::recurrence_shared_bytes) values /= 2;
  return values;
}

template <class Step>
inline constexpr int recurrence_loads =
    recurrence_share<typename Step::result>(typename Step::inputs{});
template <class Step>
inline constexpr int recurrence_reads =
    values_in(tuning::recurrence_read_words, typename Step::inputs{});

/// Neighbouring threads lie along one side of a tile. Each keeps its place on that side, and its
/// elements lie a gap apart along the other.
struct recurrence_operand {
  char* data;
  std::int64_t line_bytes;
  std::int64_t step_bytes;
  std::int64_t gap_bytes;
  int gap_cells;
  int gap_shift;
  int side_shift;
  int tile_at;       ///< in bytes of shared memory
  bool along_steps;  ///< that side is the steps, rather than the lines
};

/// `N` counts the result and the inputs.
template <int N>
struct recurrence_arguments {
  recurrence_operand operands[N];
  const void* initial;  ///< or null
  std::int64_t initial_stride;
  divider plane_count;
  indexer<N + 1> planes;  ///< the loops around the lines
  std::int64_t length;
  int lines;
  int tile_lines;
  int tile_steps;
  int pitch;  ///< odd, so that neighbouring lines of a tile start in different banks
};

/// A thread's part in moving the tiles of one operand, in order: up to V elements of each.
template <class T, int V>
class tile_mover {
 public:
  /// The block has so many `lines`, from `first_line` on, in the plane at `offset`.
  GPUARRAY_DEVICE tile_mover(const recurrence_operand& operand, void* shared, int pitch,
                             std::uint32_t offset, int first_line, int lines)
      : operand_(operand),
        cells_(reinterpret_cast<T*>(static_cast<char*>(shared) + operand.tile_at)),
        pitch_(pitch) {
    const int along = static_cast<int>(threadIdx.x) & ((1 << operand.side_shift) - 1);
    const int across = static_cast<int>(threadIdx.x) >> operand.side_shift;
    const int line = operand.along_steps ? across : along;
    step_ = operand.along_steps ? along : across;
    lines_left_ = lines - line;
    cell_ = line * pitch + step_;
    at_ = operand.data + static_cast<int>(offset) * std::int64_t{sizeof(T)} +
          (first_line + line) * operand.line_bytes + step_ * operand.step_bytes;
  }

  GPUARRAY_DEVICE T* line(int number) const { return cells_ + number * pitch_; }

  GPUARRAY_DEVICE void load(int steps) {
    for_each(steps, [&](int j) { held_[j] = element(j); });
    at_ += steps * operand_.step_bytes;
  }

  /// Puts what was loaded in shared memory.
  GPUARRAY_DEVICE void share(int steps) const {
    for_each(steps, [&](int j) { cell(j) = held_[j]; });
  }

  GPUARRAY_DEVICE void store(int steps) {
    for_each(steps, [&](int j) { element(j) = cell(j); });
    at_ += steps * operand_.step_bytes;
  }

 private:
  GPUARRAY_DEVICE T& element(int j) const {
    return *reinterpret_cast<T*>(at_ + j * operand_.gap_bytes);
  }

  GPUARRAY_DEVICE T& cell(int j) const { return cells_[cell_ + j * operand_.gap_cells]; }

  /// Calls `move(j)` for this thread's elements of a tile of so many steps. A branch around them
  /// would hide from ptxas that the last loads have arrived, and it would wait for the next ones.
  template <class Move>
  GPUARRAY_DEVICE void for_each(int steps, const Move& move) const {
    const int steps_left = steps - step_;
    const int room = operand_.along_steps ? lines_left_ : steps_left;
    const int last =
        built_in::min(lines_left_, steps_left) > 0 ? (room - 1) >> operand_.gap_shift : -1;
    for_each_of<V>([&](int j) {
      if (j <= last) move(j);
    });
  }

  const recurrence_operand& operand_;
  T* cells_;
  int pitch_;
  int step_;
  int lines_left_;
  int cell_;
  char* at_;
  T held_[V];
};

template <int V, class T>
GPUARRAY_DEVICE unpacked<T, V> next_values(const T* from) {
  unpacked<T, V> read;
#pragma unroll
  for (int j = 0; j < V; ++j) read.values[j] = from[j];
  return read;
}

template <int V, class Step, class... Ts>
GPUARRAY_DEVICE void take_steps(const Step& step, typename Step::state& state,
                                typename Step::result* results, const unpacked<Ts, V>... inputs) {
#pragma unroll
  for (int j = 0; j < V; ++j) {
    state = step(state, inputs.get(j)...);
    results[j] = convert<typename Step::result>(state);
  }
}

/// Takes one line through `steps`. It reads several ahead, so that only the function's own latency
/// lies between most steps and the next.
template <class Step, class... Ts>
GPUARRAY_DEVICE void advance(const Step& step, typename Step::state& state, int steps,
                             typename Step::result* results, const Ts*... inputs) {
  constexpr int ahead = recurrence_reads<Step>;
  int k = 0;
#pragma unroll 1
  for (; k + ahead <= steps; k += ahead) {
    take_steps<ahead>(step, state, results + k, next_values<ahead>(inputs + k)...);
  }
#pragma unroll 1
  for (; k < steps; ++k) take_steps<1>(step, state, results + k, next_values<1>(inputs + k)...);
}

template <class Step, class Arguments, class... Ts, std::size_t... K>
GPUARRAY_DEVICE void run_lines(const Arguments& arguments, const Step& step,
                               type_list<Ts...> /*inputs*/, std::index_sequence<K...> /*numbers*/) {
  constexpr int operands = 1 + sizeof...(Ts);
  constexpr int loads = recurrence_loads<Step>;
  extern __shared__ uint4 recurrence_memory[];
  auto* const shared = reinterpret_cast<char*>(recurrence_memory);

  // Neighbouring blocks take the same lines of neighbouring planes, which may share sectors.
  std::uint32_t band = blockIdx.x;
  const auto plane = arguments.planes.locate(arguments.plane_count.divide(band));
  const int first_line = static_cast<int>(band) * arguments.tile_lines;
  const int lines = built_in::min(arguments.tile_lines, arguments.lines - first_line);
  tile_mover<typename Step::result, loads> results(arguments.operands[0], shared, arguments.pitch,
                                                   plane.offsets[0], first_line, lines);
  tuple<tile_mover<Ts, loads>...> inputs{
      {tile_mover<Ts, loads>(arguments.operands[K + 1], shared, arguments.pitch,
                             plane.offsets[K + 1], first_line, lines)}...};
  wait_for_previous_kernel();

  const int line = static_cast<int>(threadIdx.x);
  auto state = step.initial;
  if (arguments.initial != nullptr && line < lines) {
    const auto* const initial = static_cast<const typename Step::state*>(arguments.initial);
    state = initial[static_cast<int>(plane.offsets[operands]) +
                    (first_line + line) * arguments.initial_stride];
  }
  std::int64_t left = arguments.length;
  const auto take_tile = [&] {
    const int steps = left < arguments.tile_steps ? static_cast<int>(left) : arguments.tile_steps;
    left -= steps;
    (detail::get<K>(inputs).load(steps), ...);
    return steps;
  };
  for (int steps = take_tile(); steps > 0;) {
    (detail::get<K>(inputs).share(steps), ...);
    const int next = take_tile();
    __syncthreads();
    if (line < lines) {
      backend::advance(step, state, steps, results.line(line),
                       detail::get<K>(inputs).line(line)...);
    }
    __syncthreads();
    results.store(steps);
    steps = next;
  }
}

template <class Step>
__global__ void __launch_bounds__(tuning::recurrence_threads, tuning::recurrence_resident_blocks)
    recurrence_kernel(GPUARRAY_GRID_CONSTANT recurrence_arguments<1 + Step::inputs::size> arguments,
                      GPUARRAY_GRID_CONSTANT Step step) {
  run_lines(arguments, step, typename Step::inputs{}, typename Step::inputs::indices{});
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
