#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include <gpuarray/backend/cuda/kernels/evaluate.hpp>
#include <gpuarray/backend/cuda/kernels/indexer.hpp>
#include <gpuarray/backend/cuda/kernels/program_code.hpp>
#include <gpuarray/backend/cuda/kernels/shared_copy.hpp>
#include <gpuarray/backend/cuda/kernels/team.hpp>

// A team of threads takes a row a chunk at a time, and runs the tasks of one pass on each chunk.
// A thread has a few packs of the chunk, and for each of them its own cell of every slot.
namespace GPUARRAY_NAMESPACE::detail::backend {

template <int Bytes>
GPUARRAY_DEVICE void start_copy_of(char* cell, const char* from) {
  using bytes = pack<std::uint32_t, Bytes / 4>;
  start_copy(reinterpret_cast<bytes*>(cell), reinterpret_cast<const bytes*>(from));
}

/// One thread's run of a program, in packs of V.
template <int V, bool Reduces>
class interpreter {
 public:
  GPUARRAY_DEVICE interpreter(const program_arguments& arguments, const char* code, char* shared)
      : arguments_(arguments), code_(code), shared_(shared) {
    std::uint32_t block = blockIdx.x;
    share_ = arguments.shares.divide(block);
    team_ = arguments.teams.team(block);
    start_pass(arguments.first_task);
  }

  /// The kind of the next task.
  [[nodiscard]] GPUARRAY_DEVICE int next() const { return read<int>(task_); }

  template <class T>
  GPUARRAY_DEVICE void load() {
    const auto task = copy_of<load_task>(task_);
    task_ += sizeof task;
    for_each_pack([&](const pack_place& at) {
      start_load<T>(cell(task.slot, at), access<T>(task.operand, at), at.count);
    });
    if (task.waits != 0) wait_for_own_copies();
  }

  /// Runs the task of a part, and says whether the program goes on.
  template <class Body, class... Outputs>
  GPUARRAY_DEVICE bool run() {
    const auto header = copy_of<task_header<Body::inputs::size>>(task_);
    const Body& body = read<part_task<Body>>(task_).body;
    task_ += sizeof(part_task<Body>);
    if constexpr (work_of<Body> != work::elementwise) {
      return reduce(header, body);
    } else if constexpr (element<typename Body::result>) {
      for_each_pack([&](const pack_place& at) {
        const auto values = evaluate_pack<V>(body, sources<Body>(header, at), at.count);
        write(cell(header.slot, at), [&](int j) { return values.get(j); });
      });
      return true;
    } else {
      for_each_pack([&](const pack_place& at) {
        if (at.count <= 0) return;
        const auto store = [&]<class T>(int k, const pack<T, V>& values) {
          const auto output = copy_of<program_operand>(header.slot + k * sizeof(program_operand));
          access<T>(output, at).store(0, at.count, values);
        };
        deliver_results<V, Outputs...>(body, sources<Body>(header, at), at.count, store);
      });
      return Reduces && repeat_pass();
    }
  }

 private:
  struct pack_place {
    std::uint32_t cols;   // from the thread's first pack
    std::uint32_t cells;  // the same in bytes of shared memory
    int count;
  };

  template <class T>
  [[nodiscard]] GPUARRAY_DEVICE const T& read(std::uint32_t offset) const {
    return *reinterpret_cast<const T*>(code_ + offset);
  }

  /// Reads two fields with each instruction, which the compiler would not.
  template <class T>
  [[nodiscard]] GPUARRAY_DEVICE T copy_of(std::uint32_t offset) const {
    std::uint64_t words[sizeof(T) / 8];
#pragma unroll
    for (std::size_t i = 0; i < sizeof(T) / 8; ++i) words[i] = (&read<std::uint64_t>(offset))[i];
    T copy;
    memcpy(&copy, words, sizeof copy);
    return copy;
  }

  GPUARRAY_DEVICE void start_pass(std::uint32_t first_task) {
    pass_ = first_task;
    start_chunk(share_);
  }

  [[nodiscard]] GPUARRAY_DEVICE const pass_extent& extent() const {
    return !Reduces || pass_ == arguments_.last_pass ? arguments_.written : arguments_.reduced;
  }

  GPUARRAY_DEVICE void start_chunk(std::uint32_t chunk) {
    task_ = pass_;
    chunk_ = chunk;
    const std::uint32_t first_pack = arguments_.chunks_in_row.divide(chunk) * arguments_.packs
                                     << arguments_.teams.size_shift;
    col_ = arguments_.row.first_col(first_pack + arguments_.teams.member());
    line_ = chunk;
    const bool exists = team_ < arguments_.team_count && chunk_ < extent().chunks;
    count_ = exists ? arguments_.row.count_from(col_, extent().cols) : 0;
    located_ = nowhere;
  }

  /// Goes on to this block's next chunk, if it has one.
  GPUARRAY_DEVICE bool repeat_pass() {
    const std::uint32_t chunk = chunk_ + arguments_.shares.divisor;
    if (chunk >= extent().chunks) return false;
    start_chunk(chunk);
    return true;
  }

  /// It visits empty packs too, so that a warp never diverges.
  template <class Use>
  GPUARRAY_DEVICE void for_each_pack(const Use& use) const {
    pack_place at{0, 0, count_};
    int left = arguments_.packs;
#pragma unroll 1
    do {
      use(at);
      at.cols += V << arguments_.teams.size_shift;
      at.cells += arguments_.pitch;
      at.count -= arguments_.count_between_packs;
    } while (--left > 0);
  }

  /// Operands mostly have the strides of the one before, and then share its offset.
  template <class T>
  [[nodiscard]] GPUARRAY_DEVICE operand_access access(const program_operand& operand,
                                                      const pack_place& at) {
    if (operand.strides != located_) locate(operand.strides);
    constexpr std::int64_t size = sizeof(T);
    return {operand.data + (offset_ + at.cols * col_stride_) * size,
            (col_stride_ << arguments_.row.gap_shift) * size, operand.wide_from, INT32_MAX};
  }

  GPUARRAY_DEVICE void locate(std::uint32_t strides) {
    located_ = strides;
    col_stride_ = read<std::int64_t>(strides);
    offset_ = col_ * col_stride_;
    std::uint32_t rest = line_;
#pragma unroll 1
    for (int axis = 0; axis < arguments_.rank; ++axis) {
      if (axis == arguments_.line_rank) rest = team_;
      offset_ += arguments_.extents[axis].divide(rest) * read<std::int64_t>(strides += 8);
    }
  }

  [[nodiscard]] GPUARRAY_DEVICE char* cell(std::uint32_t slot, const pack_place& at) const {
    const bool is_per_row = Reduces && slot < arguments_.first_element_slot;
    return shared_ + (threadIdx.x * cell_bytes + (is_per_row ? 0 : at.cells)) + slot;
  }

  template <class T>
  GPUARRAY_DEVICE static void start_load(char* cell, const operand_access& from, int count) {
    if constexpr (element<T> && sizeof(T) * V >= 4) {
      if (count >= from.wide_from) return start_copy_of<sizeof(T) * V>(cell, from.data);
    }
    if constexpr (element<T> && sizeof(T) >= 4) {
      // The padding is 1, since zeros or stale values would send division down its slow path.
      using number =
          std::conditional_t<sizeof(T) == 4, float, std::conditional_t<sizeof(T) == 8, double, T>>;
#pragma unroll
      for (int j = 0; j < V; ++j) {
        if (j < count) {
          start_copy_of<sizeof(T)>(cell + j * sizeof(T), from.data + j * from.step);
        } else {
          reinterpret_cast<T*>(cell)[j] = bit_cast<T>(number{1});
        }
      }
    } else {
      write(cell, [loaded = from.load<T, V>(0, count)](int j) { return loaded.get(j); });
    }
  }

  template <class Body, class Header>
  GPUARRAY_DEVICE auto sources(const Header& header, const pack_place& at) const {
    return make_each<typename Body::inputs>([&](auto type, int number) {
      using loaded = pack<value_of<typename decltype(type)::type>, V>;
      return *reinterpret_cast<const loaded*>(cell(header.sources[number], at));
    });
  }

  template <class Value>
  GPUARRAY_DEVICE static void write(char* cell, const Value& value) {
    using T = decltype(value(0));
    *reinterpret_cast<pack<T, V>*>(cell) = make_pack<T, V>(value);
  }

  /// Adds a chunk to the running state. After the last, the team merges and the next pass starts.
  template <class Header, class Body>
  GPUARRAY_DEVICE bool reduce(const Header& header, const Body& body) {
    const auto& reducer = body.function.reducer;
    auto state = reducer.start();
    static_assert(sizeof state <= largest_state_bytes);
    for_each_pack([&](const pack_place& at) {
      const auto packs = sources<Body>(header, at);
      const std::uint32_t first = line_ * arguments_.row.cols + col_ + at.cols;
#pragma unroll
      for (int j = 0; j < V; ++j) {
        const auto value = [&] { return evaluate(detail::get<0>(body.arguments), packs, j); };
        add_if<true>(j < at.count, reducer, state, value, first + j * arguments_.row.gap());
      }
    });
    if (chunk_ != share_) {
      decltype(state) earlier;
      memcpy(&earlier, running_, sizeof earlier);
      state = reducer.merge(earlier, state);
    }
    memcpy(running_, &state, sizeof state);
    if (repeat_pass()) return true;

    __syncthreads();
    state = arguments_.teams.merge(reducer, state, reinterpret_cast<decltype(state)*>(shared_));
    if constexpr (std::remove_cvref_t<decltype(reducer)>::reports_index) {
      state.index += arguments_.first_index;
    }
    if (arguments_.partials == nullptr) {
      write(cell(header.slot, {}), [result = reducer.finish(state)](int /*j*/) { return result; });
      start_pass(task_);
    } else if (arguments_.teams.member() == 0 && team_ < arguments_.team_count) {
      static_cast<decltype(state)*>(
          arguments_.partials)[std::int64_t{share_} * arguments_.team_count + team_] = state;
    }
    return arguments_.partials == nullptr;
  }

  static constexpr std::uint32_t nowhere = ~0U;

  const program_arguments& arguments_;
  const char* code_;
  char* shared_;
  std::uint32_t share_;
  std::uint32_t team_;
  std::uint32_t pass_;  // its first task
  std::uint32_t task_;
  std::uint32_t chunk_;
  std::uint32_t line_;
  std::uint32_t col_;
  int count_;
  std::uint32_t located_;  // the strides that the next two are for
  std::int64_t offset_;
  std::int64_t col_stride_;
  std::uint32_t running_[largest_state_bytes / 4];
};

template <class... Kinds>
inline constexpr bool any_reduces = ((work_of<Kinds> != work::elementwise) || ...);

/// The widest value fills a cell, or else four do.
template <class... Ts>
constexpr int program_width(type_list<Ts...> /*values*/) {
  return cell_bytes / widest_size(type_list<float, value_of<Ts>...>{});
}

template <class T>
using load_type = std::conditional_t<element<T>, bits_t<T>, T>;

template <class... Ts>
distinct_t<type_list<load_type<Ts>>...> load_types(type_list<Ts...> inputs);

template <class Program, class... Outputs>
struct program_runner;

template <class... Kinds, class... Outputs>
struct program_runner<program<Kinds...>, Outputs...> {
  static constexpr bool reduces = any_reduces<Kinds...>;
  static constexpr int width =
      program_width(concat_t<type_list<Outputs...>, typename Kinds::inputs...>{});
  using loads = decltype(load_types(concat_t<typename Kinds::inputs...>{}));

  /// Runs one task, and says whether another follows.
  template <std::size_t... K, class... Loads>
  GPUARRAY_DEVICE static bool step(interpreter<width, reduces>& thread,
                                   std::index_sequence<K...> /*kinds*/,
                                   type_list<Loads...> /*loads*/) {
    const int kind = thread.next();
    bool goes_on = true;
    static_cast<void>(
        ((kind == load_kind(format_of<Loads>, sizeof(Loads)) &&
          (thread.template load<Loads>(), true)) ||
         ...) ||
        ((kind == K && (goes_on = thread.template run<Kinds, Outputs...>(), true)) || ...));
    return goes_on;
  }

  GPUARRAY_DEVICE static void run(const program_arguments& arguments, const char* code) {
    extern __shared__ uint4 cells[];
    interpreter<width, reduces> thread(arguments, code, reinterpret_cast<char*>(cells));
    wait_for_previous_kernel();
    while (step(thread, std::index_sequence_for<Kinds...>{}, loads{})) {
    }
  }
};

template <class Runner, int CodeBytes>
__global__ void __launch_bounds__(Runner::reduces ? tuning::fused_max_threads
                                                  : tuning::program_threads)
    program_kernel(GPUARRAY_GRID_CONSTANT program_parameter<CodeBytes> parameter) {
  Runner::run(parameter.arguments, parameter.code);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
