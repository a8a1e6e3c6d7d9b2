#pragma once

#include <cstdint>
#include <vector>

#include <gpuarray/backend/cpu/math.hpp>
#include <gpuarray/backend/cpu/parallel.hpp>
#include <gpuarray/backend/cpu/stream.hpp>
#include <gpuarray/backend/workspace.hpp>
#include <gpuarray/plan/attention.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// Takes one query at a time, and keeps only its scores.
template <class T>
class attender {
  using real = compute_t<T>;

 public:
  explicit attender(const attention_problem<T>& problem)
      : problem_(problem), weights_(problem.keys) {}

  void attend(int batch, int head, int query) {
    const int key_head = head / problem_.group;
    const int seen = problem_.seen(problem_.length(batch), query);
    const double total =
        weigh(problem_.q(batch, head, query), problem_.k(batch, key_head, 0), seen);
    double sums[most_head_size] = {};
    // Sums of short runs keep a long cache accurate.
    for (int first = 0; first < seen; first += tuning::cpu_reduce_run) {
      real run[most_head_size] = {};
      for (int key = first; key < min_of(first + tuning::cpu_reduce_run, seen); ++key) {
        const T* const value = problem_.v(batch, key_head, key);
        for (int d = 0; d < problem_.size; ++d) run[d] += weights_[key] * convert<real>(value[d]);
      }
      for (int d = 0; d < problem_.size; ++d) sums[d] += run[d];
    }
    T* const result = problem_.result(batch, head, query);
    for (int d = 0; d < problem_.size; ++d)
      result[d] = convert<T>(total == 0 ? 0 : sums[d] / total);
  }

 private:
  /// Fills in the weights of so many keys, and gives their sum.
  double weigh(const T* query, const T* keys, int seen) {
    real own[most_head_size];
    for (int d = 0; d < problem_.size; ++d) own[d] = convert<real>(query[d]);
    real most = -highest<real>;
    for (int key = 0; key < seen; ++key) {
      weights_[key] = dot(own, keys + key * problem_.k.row_step) * problem_.scale;
      most = max_of(most, weights_[key]);
    }
    if (most == -highest<real>) most = 0;
    for (int key = 0; key < seen; ++key) weights_[key] = exponential(weights_[key] - most);
    double total = 0;
    for (int key = 0; key < seen; ++key) total += weights_[key];
    return total;
  }

  /// Several sums side by side let it vectorise.
  real dot(const real* query, const T* key) const {
    real sums[head_pack] = {};
    for (int d = 0; d < problem_.size; d += head_pack) {
      for (int j = 0; j < head_pack; ++j) sums[j] += query[d + j] * convert<real>(key[d + j]);
    }
    real total = 0;
    for (const real sum : sums) total += sum;
    return total;
  }

  const attention_problem<T>& problem_;
  std::vector<real> weights_;
};

template <class T>
void run_attention(workspace space, const attention_problem<T>& problem) {
  if (space.is_dry_run()) return;
  submit(space.on(), [problem] {
    const std::int64_t rows = std::int64_t{problem.batches} * problem.heads() * problem.queries;
    parallel_for(rows, rows * problem.keys, [&](std::int64_t begin, std::int64_t end) {
      attender<T> worker(problem);
      for (auto row = static_cast<int>(begin); row < end; ++row) {
        // Early and late queries take turns, so that threads share causal work evenly.
        const int turn = row % problem.queries;
        const int head = row / problem.queries;
        worker.attend(head / problem.heads(), head % problem.heads(),
                      turn % 2 == 0 ? turn / 2 : problem.queries - 1 - turn / 2);
      }
    });
  });
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
