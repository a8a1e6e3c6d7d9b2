#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>

#include <gpuarray/backend/cuda/attention_tuning.hpp>
#include <gpuarray/backend/cuda/kernels/grid.hpp>
#include <gpuarray/backend/cuda/kernels/pack.hpp>
#include <gpuarray/plan/attention.hpp>

// Attention without tensor cores. A block takes a few queries and a share of their keys. A team of
// neighbouring threads takes each key, with a pack of it for each thread.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// Scores are kept in units of log 2, for which the hardware has an exponential.
inline constexpr double log2_of_e = std::numbers::log2e;

GPUARRAY_DEVICE float power_of_two(float x) {
#ifdef __CUDA_ARCH__
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(x));
#endif
  return x;
}

GPUARRAY_DEVICE double power_of_two(double x) { return std::exp2(x); }

/// What to take from the scores. While all are minus infinity, taking that would give NaN.
template <class Real>
GPUARRAY_DEVICE Real offset_for(Real most) {
  return most == -highest<Real> ? 0 : most;
}

/// One element of a result over some keys, with weights that are relative to the `most` score.
/// In memory, a *share* is that score, the weights' `total`, and the `sum` of every element.
template <class Real>
struct attended {
  static constexpr int first_sum = 2;

  Real most = -highest<Real>;
  Real total = 0;
  Real sum = 0;

  GPUARRAY_DEVICE attended(const Real* shares, int count, int step, int element) {
    for (int k = 0; k < count; ++k) most = ::fmax(most, shares[std::ptrdiff_t{k} * step]);
    for (int k = 0; k < count; ++k, shares += step) {
      const Real weight = power_of_two(shares[0] - offset_for(most));
      total += weight * shares[1];
      sum += weight * shares[first_sum + element];
    }
  }

  [[nodiscard]] GPUARRAY_DEVICE Real mean() const { return total == 0 ? 0 : sum / total; }
};

template <class T>
struct attention_rows_arguments {
  attention_problem<T> problem;
  int team_size;
  int row_blocks;  ///< for each key head, whose rows are its queries in each head of its group
  int shares;
  compute_t<T>* partial;  ///< for each row of the result, its shares, if it has several

  [[nodiscard]] GPUARRAY_FN int share_size() const {
    return attended<compute_t<T>>::first_sum + problem.size;
  }

  /// The task that merges the shares of each element.
  GPUARRAY_DEVICE void operator()(std::int64_t position) const {
    const auto element = static_cast<int>(position % problem.size);
    const std::int64_t row = position / problem.size;
    const std::int64_t head = row / problem.queries;
    const attended all(partial + row * shares * share_size(), shares, share_size(), element);
    problem.result(head / problem.heads(), head % problem.heads(), row % problem.queries)[element] =
        convert<T>(all.mean());
  }
};

template <class T, int Queries>
class rows_attender {
  using real = compute_t<T>;
  using row_pack = pack<T, head_pack>;
  static constexpr int keys_at_once = tuning::attention_key_bytes / sizeof(T);

 public:
  GPUARRAY_DEVICE explicit rows_attender(const attention_rows_arguments<T>& arguments)
      : arguments_(arguments), problem_(arguments.problem) {
    int block = static_cast<int>(blockIdx.x);
    share_ = block % arguments.shares;
    block /= arguments.shares;
    first_row_ = block % arguments.row_blocks * Queries;
    block /= arguments.row_blocks;
    key_head_ = block % problem_.key_heads;
    batch_ = block / problem_.key_heads;
    column_ = static_cast<int>(threadIdx.x) % arguments.team_size * head_pack;
  }

  GPUARRAY_DEVICE void run(real* shared) {
    const int length = problem_.length(batch_);
    for_each_of<Queries>([&](int r) { start(r, length); });
    const int all = states_[Queries - 1].seen;
    const auto bound = [&](int share) {
      return static_cast<int>(std::int64_t{all} * share / arguments_.shares);
    };
    const int teams = static_cast<int>(blockDim.x) / arguments_.team_size;
    const int team = static_cast<int>(threadIdx.x) / arguments_.team_size;
    const int end = bound(share_ + 1);
#pragma unroll 1
    for (int first = bound(share_); first < end; first += keys_at_once * teams) {
      take_keys(first + team, teams, end);
    }
    for_each_of<Queries>([&](int r) { share_with_block(r, shared); });
    __syncthreads();
    deliver(shared);
  }

 private:
  struct state {
    real query[head_pack];
    real sums[head_pack];
    real most;
    real total;
    int seen;
  };

  [[nodiscard]] GPUARRAY_DEVICE int rows() const { return problem_.queries * problem_.group; }
  [[nodiscard]] GPUARRAY_DEVICE int query_of(int row) const { return row / problem_.group; }
  [[nodiscard]] GPUARRAY_DEVICE int head_of(int row) const {
    return key_head_ * problem_.group + row % problem_.group;
  }

  GPUARRAY_DEVICE row_pack load(const T* row, bool exists) const {
    const bool is_inside = exists && column_ < problem_.size;
    return is_inside ? *reinterpret_cast<const row_pack*>(row + column_) : row_pack{};
  }

  /// Rows past the last one repeat it.
  GPUARRAY_DEVICE void start(int r, int length) {
    const int row = built_in::min(first_row_ + r, rows() - 1);
    const row_pack query = load(problem_.q(batch_, head_of(row), query_of(row)), true);
    states_[r] = {{}, {}, -highest<real>, 0, problem_.seen(length, query_of(row))};
    for_each_of<head_pack>([&](int j) { states_[r].query[j] = convert<real>(query.get(j)); });
  }

  GPUARRAY_DEVICE void take_keys(int first, int step, int end) {
    row_pack keys[keys_at_once];
    row_pack values[keys_at_once];
    for_each_of<keys_at_once>([&](int u) {
      const int key = first + u * step;
      keys[u] = load(problem_.k(batch_, key_head_, key), key < end);
      values[u] = load(problem_.v(batch_, key_head_, key), key < end);
    });
    real scores[Queries][keys_at_once] = {};
    const auto for_each_score = [&](const auto& act) {
      for_each_of<Queries>([&](int r) { for_each_of<keys_at_once>([&](int u) { act(r, u); }); });
    };
    for_each_score([&](int r, int u) {
      for_each_of<head_pack>(
          [&](int j) { scores[r][u] += states_[r].query[j] * convert<real>(keys[u].get(j)); });
    });
#pragma unroll 1
    for (int gap = 1; gap < arguments_.team_size; gap *= 2) {
      for_each_score(
          [&](int r, int u) { scores[r][u] += __shfl_xor_sync(~0U, scores[r][u], gap); });
    }
    const real scale = problem_.scale * static_cast<real>(log2_of_e);
    for_each_score([&](int r, int u) {
      const bool counts = first + u * step < built_in::min(end, states_[r].seen);
      scores[r][u] = counts ? scores[r][u] * scale : -highest<real>;
    });
    for_each_of<Queries>([&](int r) { add(states_[r], scores[r], values); });
  }

  GPUARRAY_DEVICE static void add(state& own, const real (&scores)[keys_at_once],
                                  const row_pack (&values)[keys_at_once]) {
    real most = own.most;
    for (const real score : scores) most = ::fmax(most, score);
    rebase(own, most);
    for_each_of<keys_at_once>([&](int u) {
      const real weight = power_of_two(scores[u] - offset_for(most));
      own.total += weight;
      for_each_of<head_pack>(
          [&](int j) { own.sums[j] += weight * convert<real>(values[u].get(j)); });
    });
  }

  GPUARRAY_DEVICE static void rebase(state& own, real most) {
    const real factor = power_of_two(own.most - offset_for(most));
    own.most = most;
    own.total *= factor;
    for (real& sum : own.sums) sum *= factor;
  }

  /// Merges the teams of a warp, which leaves one share.
  GPUARRAY_DEVICE void share_with_block(int r, real* shared) {
    state& own = states_[r];
    real most = own.most;
#pragma unroll 1
    for (int gap = arguments_.team_size; gap < warp_size; gap *= 2) {
      most = ::fmax(most, __shfl_xor_sync(~0U, most, gap));
    }
    rebase(own, most);
#pragma unroll 1
    for (int gap = arguments_.team_size; gap < warp_size; gap *= 2) {
      own.total += __shfl_xor_sync(~0U, own.total, gap);
      for (real& sum : own.sums) sum += __shfl_xor_sync(~0U, sum, gap);
    }
    const int lane = static_cast<int>(threadIdx.x) % warp_size;
    if (lane >= arguments_.team_size || column_ >= problem_.size) return;
    real* const share = shared + (threadIdx.x / warp_size * Queries + r) * arguments_.share_size();
    if (lane == 0) {
      share[0] = own.most;
      share[1] = own.total;
    }
    for_each_of<head_pack>(
        [&](int j) { share[attended<real>::first_sum + column_ + j] = own.sums[j]; });
  }

  GPUARRAY_DEVICE void deliver(const real* shared) const {
    const int size = arguments_.share_size();
    const int count = built_in::min(Queries, rows() - first_row_) * problem_.size;
    const auto threads = static_cast<int>(blockDim.x);
    for (auto at = static_cast<int>(threadIdx.x); at < count; at += threads) {
      const int r = at / problem_.size;
      const int element = at % problem_.size;
      const int head = head_of(first_row_ + r);
      const int query = query_of(first_row_ + r);
      const attended all(shared + std::ptrdiff_t{r} * size, threads / warp_size, Queries * size,
                         element);
      if (arguments_.shares == 1) {
        problem_.result(batch_, head, query)[element] = convert<T>(all.mean());
        continue;
      }
      const std::int64_t row = (batch_ * problem_.heads() + head) * problem_.queries + query;
      real* const share = arguments_.partial + (row * arguments_.shares + share_) * size;
      share[attended<real>::first_sum + element] = all.sum;
      if (element > 0) continue;
      share[0] = all.most;
      share[1] = all.total;
    }
  }

  const attention_rows_arguments<T>& arguments_;
  const attention_problem<T>& problem_;
  int batch_;
  int key_head_;
  int first_row_;
  int share_;
  int column_;
  state states_[Queries];
};

template <int Queries>
inline constexpr int attention_rows_threads =
    Queries == 1 ? tuning::attention_one_query_threads : tuning::attention_few_query_threads;

template <class T, int Queries>
__global__ void __launch_bounds__(attention_rows_threads<Queries>)
    attention_rows_kernel(GPUARRAY_GRID_CONSTANT attention_rows_arguments<T> arguments) {
  extern __shared__ double attention_shares[];
  rows_attender<T, Queries> attender(arguments);
  wait_for_previous_kernel();
  attender.run(reinterpret_cast<compute_t<T>*>(attention_shares));
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
