#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <gpuarray/backend/cuda/device.hpp>
#include <gpuarray/backend/cuda/geometry.hpp>
#include <gpuarray/backend/cuda/kernels/program.hpp>
#include <gpuarray/backend/cuda/launch.hpp>
#include <gpuarray/plan/program.hpp>
#include <gpuarray/support/small_vector.hpp>

// Lays a program out for its kernel, and launches it.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// What the host must know of a program's kernel.
struct program_code {
  struct kind {
    int task_bytes;
    int header_bytes;
    int body_bytes;
  };

  erased_kernel kernel;
  std::uint32_t room;  ///< for operands and tasks
  int width;
  const kind* kinds;
};

template <class... Outputs, class... Kinds>
program_code code_of(const program<Kinds...>& /*of*/) {
  using runner = program_runner<program<Kinds...>, Outputs...>;
  static_assert(((alignof(Kinds) <= task_alignment) && ...),
                "gpuarray: a functor may be aligned to 16 bytes at most");
  static constexpr program_code::kind kinds[] = {
      {sizeof(part_task<Kinds>), sizeof(task_header<Kinds::inputs::size>), sizeof(Kinds)}...};
  constexpr int room = min_of<int>(tuning::program_code_bytes,
                                   parameter_bytes / 16 * 16 - int{sizeof(program_parameter<16>)});
  const kernel_handle<program_parameter<room>> kernel =
      GPUARRAY_KERNEL(program_kernel, runner, room);
  return {kernel, room, runner::width, kinds};
}

/// A team for each step of `rows`, which runs along `row`.
struct program_loops {
  const loop_nest& rows;
  const loop_nest& row;
  std::int64_t output_cols;
  bool along_row = true;  ///< neighbouring threads share a row, rather than take neighbouring rows
  int most_members = tuning::program_threads;
  bool holds_row = false;   ///< the row should be one chunk, so that values last through all passes
  std::int64_t shares = 0;  ///< or one for each chunk
  std::byte* partials = nullptr;
  std::int64_t first_index = 0;
};

[[noreturn]] inline void refuse_program(const char* what, std::int64_t needed, std::int64_t most) {
  throw value_error(message("this statement needs ", needed, " bytes of ", what,
                            ", and a kernel may have ", most, "; eval() some of its parts"));
}

class program_launch {
 public:
  program_launch(const program_parts& of, const program_code& code, const program_loops& loops)
      : of_(of), code_(code), loops_(loops) {
    arguments_ = {};
  }

  void run(const queue& on) {
    const int room = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, on.device);
    if (loops_.holds_row && try_run(on, keeping::everything, room)) return;
    if (!try_run(on, keeping::nothing, room)) refuse_program("shared memory", bytes_, room);
  }

 private:
  bool try_run(const queue& on, keeping keeps, int room) {
    const schedule order(of_, keeps, tuning::program_load_batch);
    const bool holds_row = keeps == keeping::everything;
    for (int least = tuning::program_threads;; least /= 2) {
      shape_block(order, holds_row, least);
      if (bytes_ <= room) break;
      if (least == warp_size) return false;
    }
    describe_loops();
    write_code(order);
    if (bytes_ > tuning::shared_bytes_unasked) allow_shared_memory(on, code_.kernel, room);
    const std::int64_t blocks =
        ceil_div(loops_.rows.size(), threads_ >> arguments_.teams.size_shift) *
        arguments_.shares.divisor;
    const void* parameters[] = {&parameter_};
    launch_erased(on, code_.kernel, static_cast<unsigned>(blocks),
                  {threads_, static_cast<int>(bytes_)}, parameters);
    return true;
  }

  /// Chooses the teams, the block and a thread's packs, and places the slots.
  void shape_block(const schedule& order, bool holds_row, int least_threads) {
    const int element_slots = order.slots - order.row_slots;
    const int wanted =
        max_of(1, min_of(tuning::program_cells / element_slots, tuning::program_packs));
    const auto in_row = max_of<std::int64_t>(ceil_div(cols(), code_.width), 1);
    const int most = holds_row ? loops_.most_members : min_of(loops_.most_members, least_threads);
    const int size_shift = shift_to_cover(ceil_div(in_row, wanted), most);
    const int members = 1 << size_shift;
    threads_ =
        max_of(least_threads, holds_row && !loops_.along_row ? members * warp_size : members);
    arguments_.teams = {size_shift, loops_.along_row ? 0 : shift_to_cover(threads_) - size_shift};
    const auto all = static_cast<int>(ceil_div(in_row, members));
    arguments_.packs = holds_row ? all : min_of(all, wanted);

    const int states = order.row_slots == 0 ? 0
                       : loops_.along_row   ? threads_ / warp_size
                                            : threads_;
    first_slot_ = states * largest_state_bytes;
    arguments_.first_element_slot = offset_of(order.row_slots);
    arguments_.pitch = element_slots * threads_ * cell_bytes;
    bytes_ = arguments_.first_element_slot + std::int64_t{arguments_.pitch} * arguments_.packs;
  }

  void describe_loops() {
    const int members = arguments_.teams.size();
    bool interleaved = false;
    for (std::size_t k = 0; k < loops_.row.operands.size(); ++k) {
      interleaved = interleaved || best_load_of(k) == pack_load::elements;
    }
    arguments_.row = make_packing(cols(), code_.width, interleaved && loops_.along_row,
                                  min_of(members, warp_size));
    arguments_.count_between_packs = code_.width * members / arguments_.row.gap();

    const std::int64_t across =
        ceil_div(cols(), std::int64_t{code_.width} * members * arguments_.packs);
    const auto chunks =
        static_cast<std::uint32_t>(cols() == 0 ? 0 : across * (loops_.row.size() / cols()));
    arguments_.chunks_in_row = make_divider(across);
    arguments_.reduced = {static_cast<int>(cols()), chunks};
    arguments_.written = loops_.output_cols == 1 ? pass_extent{1, 1} : arguments_.reduced;
    arguments_.shares = make_divider(loops_.shares > 0 ? loops_.shares : chunks);
    arguments_.team_count = static_cast<std::uint32_t>(loops_.rows.size());
    arguments_.partials = loops_.partials;
    arguments_.first_index = loops_.first_index;

    arguments_.line_rank = loops_.row.rank() - 1;
    for_each_outer_axis([&](const loop_nest& nest, int axis) {
      arguments_.extents[arguments_.rank++] = make_divider(nest.extents[axis]);
    });
  }

  /// Writes its strides, unless an earlier operand has the same.
  program_operand describe_operand(std::size_t k, const small_vector<program_operand>& earlier) {
    const strided_operand& inner = loops_.row.operands[k];
    const strided_operand& outer = loops_.rows.operands[k];
    const operand_access access =
        make_access(inner, 0, best_load_of(k), arguments_.row, outer.origin);
    for (std::size_t other = 0; other < k; ++other) {
      if (loops_.row.operands[other].strides == inner.strides &&
          loops_.rows.operands[other].strides == outer.strides) {
        return {access.data, access.wide_from, earlier[other].strides};
      }
    }
    const std::uint32_t strides = end_;
    append(inner.strides[0]);
    for_each_outer_axis(
        [&](const loop_nest& nest, int axis) { append(nest.operands[k].strides[axis]); });
    return {access.data, access.wide_from, strides};
  }

  void write_code(const schedule& order) {
    small_vector<program_operand> operands;
    for (std::size_t k = 0; k < loops_.row.operands.size(); ++k) {
      operands.push_back(describe_operand(k, operands));
    }
    const std::size_t first_input = operands.size() - of_.inputs.size();
    const std::uint32_t outputs = end_;
    for (std::size_t k = 0; k < first_input; ++k) append(operands[k]);
    end_ = static_cast<std::uint32_t>(ceil_div(end_, task_alignment) * task_alignment);
    arguments_.first_task = arguments_.last_pass = end_;
    for (const task& each : order.tasks) {
      if (each.value < 0) {
        const std::size_t k = first_input + ~each.value;
        const bool is_last_load = (&each + 1)->value >= 0;  // the last task is never a load
        append(load_task{load_kind(of_.inputs[~each.value], loops_.row.operands[k].itemsize),
                         offset_of(each.slot), operands[k], is_last_load ? 1 : 0});
        continue;
      }
      const program_part& part = of_.parts[each.value];
      const program_code::kind& sizes = code_.kinds[part.kind];
      const std::uint32_t start = end_;
      append(part.kind);
      append(&each == &order.tasks.back() ? outputs : offset_of(each.slot));
      for (const int slot : each.sources) append(offset_of(slot));
      end_ = start + sizes.header_bytes;
      append(part.body.get(), sizes.body_bytes);
      end_ = start + sizes.task_bytes;
      if (part.reduces) arguments_.last_pass = end_;
    }
    if (end_ > code_.room) refuse_program("arguments", end_, code_.room);
  }

  [[nodiscard]] std::int64_t cols() const {
    return loops_.row.size() == 0 ? 0 : loops_.row.extents[0];
  }

  template <class Visit>
  void for_each_outer_axis(const Visit& visit) const {
    for (int axis = 1; axis < loops_.row.rank(); ++axis) visit(loops_.row, axis);
    for (int axis = 0; loops_.rows.size() > 1 && axis < loops_.rows.rank(); ++axis) {
      visit(loops_.rows, axis);
    }
  }

  [[nodiscard]] pack_load best_load_of(std::size_t k) const {
    return best_load(loops_.row.operands[k], loops_.rows.operands[k], code_.width);
  }

  [[nodiscard]] std::uint32_t offset_of(int slot) const {
    return first_slot_ + slot * threads_ * cell_bytes;
  }

  /// It goes on counting past the end, so that the error can say how much was needed.
  void append(const void* bytes, std::uint32_t count) {
    if (end_ + count <= code_.room) std::memcpy(parameter_.code + end_, bytes, count);
    end_ += count;
  }

  template <class T>
  void append(const T& value) {
    append(&value, sizeof value);
  }

  const program_parts& of_;
  const program_code& code_;
  const program_loops& loops_;
  program_parameter<tuning::program_code_bytes> parameter_;  // its code is too large to clear
  program_arguments& arguments_ = parameter_.arguments;
  int threads_ = 0;
  int first_slot_ = 0;
  std::int64_t bytes_ = 0;
  std::uint32_t end_ = 0;
};

}  // namespace GPUARRAY_NAMESPACE::detail::backend
