#pragma once

#include <cstddef>
#include <cstdint>

#include <gpuarray/backend/cuda/kernels/indexer.hpp>
#include <gpuarray/backend/cuda/kernels/operand_access.hpp>
#include <gpuarray/backend/cuda/kernels/team.hpp>
#include <gpuarray/plan/program_inputs.hpp>

// How the host hands a program to its kernel. Operands and tasks are named by where they start in
// the code, and slots by where they start in shared memory.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// One thread's part of a slot, for one pack.
inline constexpr int cell_bytes = tuning::pack_bytes;
inline constexpr int task_alignment = 16;

struct alignas(8) program_operand {
  char* data;
  int wide_from;          // a pack with this many elements moves in one instruction
  std::uint32_t strides;  // where they stand: that of the columns, then one for each outer axis
};

/// Loads have negative kinds, and parts those of their program.
GPUARRAY_FN constexpr int load_kind(input_format format, int itemsize) {
  return format == input_format::position ? -32 : -itemsize;
}

struct alignas(task_alignment) load_task {
  int kind;
  std::uint32_t slot;
  program_operand operand;
  int waits;  // for all loads so far
};

template <int Sources>
struct alignas(task_alignment) task_header {
  int kind;
  std::uint32_t slot;  // or, for the last task, the first output
  std::uint32_t sources[Sources];
};

template <class Body>
struct part_task {
  task_header<Body::inputs::size> header;
  alignas(task_alignment) Body body;
};

struct pass_extent {
  int cols;
  std::uint32_t chunks;
};

struct program_arguments {
  team_layout teams;
  std::uint32_t team_count;
  divider shares;  // the blocks among which a team's chunks are divided

  /// A team's row may be several lines, each of them cut into chunks.
  packing row;
  divider chunks_in_row;
  int packs;  // of a thread, in a chunk
  int count_between_packs;
  pass_extent reduced;
  pass_extent written;
  int line_rank;  // the first axes count lines, and the rest teams
  int rank;
  divider extents[max_rank];

  std::uint32_t first_element_slot;
  std::uint32_t pitch;  // from a thread's cell to that of its next pack
  void* partials;
  std::int64_t first_index;

  std::uint32_t first_task;
  std::uint32_t last_pass;
};

template <int Bytes>
struct program_parameter {
  program_arguments arguments;
  alignas(task_alignment) char code[Bytes];
};

}  // namespace GPUARRAY_NAMESPACE::detail::backend
