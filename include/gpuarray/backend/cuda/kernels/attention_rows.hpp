#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>

#include <gpuarray/backend/cuda/attention_tuning.hpp>
#include <gpuarray/backend/cuda/kernels/cluster.hpp>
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

  GPUARRAY_DEVICE void add(const Real* shares, int count, int step, int element) {
    // A batch's loads wait for memory together.
    constexpr int batch = 8;
#pragma unroll 1
    for (; count > 0; count -= batch, shares += std::ptrdiff_t{batch} * step) {
      attended each[batch];
      const Real before = most;
      for_each_of<batch>([&](int k) {
        const Real* const share = shares + k * step;
        if (k < count) each[k] = {share[0], share[1], share[first_sum + element]};
        most = ::fmax(most, each[k].most);
      });
      const Real factor = power_of_two(before - offset_for(most));
      total *= factor;
      sum *= factor;
      for (const attended& share : each) {
        const Real weight = power_of_two(share.most - offset_for(most));
        total += weight * share.total;
        sum += weight * share.sum;
      }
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
  /// For each row of the result, its shares, unless it has one or they form a cluster.
  compute_t<T>* partial;

  [[nodiscard]] GPUARRAY_FN bool is_clustered() const { return shares > 1 && partial == nullptr; }

  [[nodiscard]] GPUARRAY_FN int share_size() const {
    return attended<compute_t<T>>::first_sum + problem.size;
  }

  /// The task that merges the shares of each element.
  GPUARRAY_DEVICE void operator()(std::int64_t position) const {
    const auto element = static_cast<int>(position % problem.size);
    const std::int64_t row = position / problem.size;
    const std::int64_t head = row / problem.queries;
    attended<compute_t<T>> all;
    all.add(partial + row * shares * share_size(), shares, share_size(), element);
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
  GPUARRAY_DEVICE rows_attender(const attention_rows_arguments<T>& arguments,
                                cluster_mailbox& mailbox)
      : arguments_(arguments), problem_(arguments.problem), mailbox_(mailbox) {
    int block = static_cast<int>(blockIdx.x);
    share_ = block % arguments.shares;
    block /= arguments.shares;
    first_row_ = block % arguments.row_blocks * Queries;
    block /= arguments.row_blocks;
    key_head_ = block % problem_.key_heads;
    batch_ = block / problem_.key_heads;
    column_ = static_cast<int>(threadIdx.x) % arguments.team_size * head_pack;
    teams_ = static_cast<int>(blockDim.x) / arguments.team_size;
    team_ = static_cast<int>(threadIdx.x) / arguments.team_size;
  }

  /// A cluster has so few keys that the wait for them is most of its time.
  GPUARRAY_DEVICE void prepare_cluster() const {
    const int count = built_in::min(Queries, rows() - first_row_);
    mailbox_.open(arguments_.shares * count * arguments_.share_size() * int{sizeof(real)});
    for (int key = share_ * teams_ + team_; key < problem_.keys && column_ < problem_.size;
         key += arguments_.shares * teams_) {
      prefetch(problem_.k(batch_, key_head_, key) + column_);
      prefetch(problem_.v(batch_, key_head_, key) + column_);
    }
  }

  GPUARRAY_DEVICE void run(real* shared) {
    const int length = problem_.length(batch_);
    for_each_of<Queries>([&](int r) { start(r, length); });
    // The shares take turns, so that finding a block's keys need not wait for the length.
    const int end = states_[Queries - 1].seen;
    const int step = teams_ * arguments_.shares;
#pragma unroll 1
    for (int first = share_ * teams_; first < end; first += keys_at_once * step) {
      take_keys(first + team_, step, end);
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

  /// Merges `count` shares of each element of the block's rows, and calls `use(r, element, all)`.
  template <class Use>
  GPUARRAY_DEVICE void merge(const real* shares, int count, const Use& use) const {
    const int size = arguments_.share_size();
    const int elements = built_in::min(Queries, rows() - first_row_) * problem_.size;
    const auto threads = static_cast<int>(blockDim.x);
    for (auto at = static_cast<int>(threadIdx.x); at < elements; at += threads) {
      const int r = Queries == 1 ? 0 : at / problem_.size;
      const int element = at - r * problem_.size;
      attended<real> all;
      all.add(shares + std::ptrdiff_t{r} * size, count, Queries * size, element);
      use(r, element, all);
    }
  }

  GPUARRAY_DEVICE void deliver(real* shared) const {
    const int size = arguments_.share_size();
    const int warps = static_cast<int>(blockDim.x) / warp_size;
    const auto finish = [&](int r, int element, const attended<real>& all) {
      problem_.result(batch_, head_of(first_row_ + r), query_of(first_row_ + r))[element] =
          convert<T>(all.mean());
    };
    if (arguments_.shares == 1) return merge(shared, warps, finish);

    real* const of_blocks = shared + std::ptrdiff_t{warps} * Queries * size;
    merge(shared, warps, [&](int r, int element, const attended<real>& all) {
      const auto write = [&](int at, real value) {
        if (arguments_.is_clustered()) {
          return mailbox_.send(of_blocks + ((share_ * Queries + r) * size + at), value);
        }
        const std::int64_t head = batch_ * problem_.heads() + head_of(first_row_ + r);
        const std::int64_t row = head * problem_.queries + query_of(first_row_ + r);
        arguments_.partial[(row * arguments_.shares + share_) * size + at] = value;
      };
      write(attended<real>::first_sum + element, all.sum);
      if (element < attended<real>::first_sum) write(element, element == 0 ? all.most : all.total);
    });
    if (!arguments_.is_clustered() || share_ > 0) return;
    mailbox_.receive();
    merge(of_blocks, arguments_.shares, finish);
  }

  const attention_rows_arguments<T>& arguments_;
  const attention_problem<T>& problem_;
  cluster_mailbox& mailbox_;
  int batch_;
  int key_head_;
  int first_row_;
  int share_;
  int column_;
  int teams_;
  int team_;
  state states_[Queries];
};

template <int Queries>
inline constexpr int attention_rows_threads =
    Queries == 1 ? tuning::attention_one_query_threads : tuning::attention_few_query_threads;

template <class T, int Queries>
__global__ void __launch_bounds__(attention_rows_threads<Queries>, sizeof(T) == 8 ? 1 : 2)
    attention_rows_kernel(GPUARRAY_GRID_CONSTANT attention_rows_arguments<T> arguments) {
  extern __shared__ double attention_shares[];
  __shared__ cluster_mailbox mailbox;
  rows_attender<T, Queries> attender(arguments, mailbox);
  let_next_kernel_start();
  if (arguments.is_clustered()) attender.prepare_cluster();
  wait_for_previous_kernel();
  attender.run(reinterpret_cast<compute_t<T>*>(attention_shares));
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
