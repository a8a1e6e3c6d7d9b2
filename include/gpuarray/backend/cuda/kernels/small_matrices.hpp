#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/kernels/team.hpp>
#include <gpuarray/backend/cuda/solver_tuning.hpp>

// A team takes each matrix, and holds it in shared memory. It is part of a warp, or a whole block.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// A team has 2^`size_shift` threads, in groups of 2^`group_shift`, and so many `cells`. Only a
/// team of whole warps has groups of more than one, since a shuffle among part of a warp is slow.
struct team_shape {
  int size_shift;
  int group_shift;
  int cells;
};

/// `functors/linalg/small/local_matrix.hpp` says what its calls do.
class matrix_team {
 public:
  GPUARRAY_DEVICE explicit matrix_team(const team_shape& shape)
      : size_(1 << shape.size_shift),
        member_(static_cast<int>(threadIdx.x) & (size_ - 1)),
        group_shift_(shape.group_shift) {}

  [[nodiscard]] GPUARRAY_DEVICE int size() const { return size_; }

  template <class Body>
  GPUARRAY_DEVICE void for_each(int begin, int end, const Body& body) const {
    between_barriers([&] { stride(begin + member_, end, size_, body); });
  }

  template <class Body>
  GPUARRAY_DEVICE void for_each_line(int begin, int end, const Body& body) const {
    between_barriers([&] { stride(begin + group(), end, groups(), body); });
  }

  template <class Body>
  GPUARRAY_DEVICE void along_line(int begin, int end, const Body& body) const {
    stride(begin + (member_ & (group_size() - 1)), end, group_size(), body);
  }

  /// Each warp finds the result for itself, which saves barriers.
  template <class State, class Term, class Merge>
  GPUARRAY_DEVICE State reduce(int begin, int end, State start, const Term& term,
                               const Merge& merge) const {
    return reduce_among(size_ < warp_size ? 1 : warp_size, begin, end, start, term, merge);
  }

  template <class State, class Term, class Merge, class Finish>
  GPUARRAY_DEVICE void reduce_lines(int first_line, int end_line, int begin, int end, State start,
                                    const Term& term, const Merge& merge,
                                    const Finish& finish) const {
    between_barriers([&] {
      // A group with no line left still takes part in its warp's shuffles.
      stride(first_line, end_line, groups(), [&](int first) {
        const int line = first + group();
        const State total = reduce_among(
            group_size(), begin, line < end_line ? end : begin, start,
            [&](int i) { return term(line, i); }, merge);
        if (line < end_line && (member_ & (group_size() - 1)) == 0) finish(line, total);
      });
    });
  }

 private:
  [[nodiscard]] GPUARRAY_DEVICE int group() const { return member_ >> group_shift_; }
  [[nodiscard]] GPUARRAY_DEVICE int groups() const { return size_ >> group_shift_; }
  [[nodiscard]] GPUARRAY_DEVICE int group_size() const { return 1 << group_shift_; }

  template <class Body>
  GPUARRAY_DEVICE static void stride(int first, int end, int step, const Body& body) {
    GPUARRAY_KEEP_LOOP
    for (int i = first; i < end; i += step) body(i);
  }

  template <class State, class Term, class Merge>
  GPUARRAY_DEVICE State reduce_among(int lanes, int begin, int end, State state, const Term& term,
                                     const Merge& merge) const {
    stride(begin + (member_ & (lanes - 1)), end, lanes,
           [&](int i) { state = merge(state, term(i)); });
    GPUARRAY_KEEP_LOOP
    for (int distance = 1; distance < lanes; distance *= 2) {
      state = merge(state, of_partner(state, distance));
    }
    return state;
  }

  /// The first barrier ends the reads of what `work` writes. The second publishes that.
  template <class Work>
  GPUARRAY_DEVICE void between_barriers(const Work& work) const {
    meet();
    work();
    meet();
  }

  GPUARRAY_DEVICE void meet() const {
    if (size_ > warp_size) {
      __syncthreads();
    } else if (size_ == warp_size) {
      __syncwarp();
    } else {
      __syncwarp(((1U << size_) - 1) << (threadIdx.x % warp_size - member_));
    }
  }

  int size_;
  int member_;
  int group_shift_;
};

template <class Task>
__global__ void __launch_bounds__(tuning::small_matrix_most_threads)
    small_matrices_kernel(std::int64_t count, team_shape shape, GPUARRAY_GRID_CONSTANT Task task) {
  extern __shared__ uint4 small_matrix_memory[];
  const int team = static_cast<int>(threadIdx.x >> shape.size_shift);
  const std::int64_t index = std::int64_t{blockIdx.x} * (blockDim.x >> shape.size_shift) + team;
  const int first_cell = team * shape.cells;
  wait_for_previous_kernel();
  if (index >= count) return;
  task(matrix_team(shape), index,
       reinterpret_cast<typename Task::cell*>(small_matrix_memory) + first_cell);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
