#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>

#include <gpuarray/array/expr/complex_parts.hpp>
#include <gpuarray/array/expr/map.hpp>
#include <gpuarray/array/regions.hpp>
#include <gpuarray/distributed/agreement.hpp>
#include <gpuarray/distributed/mpi_transport.hpp>
#include <gpuarray/distributed/placement.hpp>
#include <gpuarray/functors/ordered_key.hpp>

#if defined(GPUARRAY_BACKEND_CUDA) && defined(GPUARRAY_HAS_NCCL)
#include <gpuarray/distributed/nccl_transport.hpp>
#endif

namespace GPUARRAY_NAMESPACE {
namespace detail {

inline std::unique_ptr<transport> fastest_transport(const mpi_group& group) {
#if defined(GPUARRAY_BACKEND_CUDA) && defined(GPUARRAY_HAS_NCCL)
  if (each_rank_has_its_own_gpu(group)) return std::make_unique<nccl_transport>(group);
#endif
  return std::make_unique<mpi_transport>(group);
}

}  // namespace detail

/// Moves arrays between the ranks of an MPI communicator, in order with other operations. Every
/// rank makes every call, in the same order and from one thread at a time.
class communicator {
 public:
  /// Makes a GPU current, so call it before making arrays: `device`, or the one that the user or an
  /// earlier communicator chose, or else one by the rank on this node.
  explicit communicator(MPI_Comm ranks, std::optional<int> device = {}) {
    detail::check_mpi_runs("communicator");
    if (ranks == MPI_COMM_NULL) throw value_error("communicator: the MPI communicator is null");
    const int count = detail::backend::device_count();
    if (device && (*device < 0 || *device >= count)) {
      throw value_error(
          detail::message("communicator: there is no device ", *device, " among ", count));
    }
    using detail::mpi_group;
    group_ = std::make_unique<mpi_group>(ranks, mpi_group::members::all);
    const mpi_group node(group_->native(), mpi_group::members::on_this_node);
    detail::backend::set_device(
        detail::this_rank().choose(node, device, detail::backend::current_device(), count));
    transport_ = detail::fastest_transport(*group_);
  }

  [[nodiscard]] int rank() const { return group_->rank(); }
  [[nodiscard]] int size() const { return group_->size(); }

  /// "nccl" if every rank has a GPU of its own, and otherwise "mpi".
  [[nodiscard]] const char* transport() const { return transport_->name(); }

  /// By default each call first checks that the ranks agree, which takes a small exchange on the
  /// host. Without that, ranks that disagree may hang. Set it alike on every rank.
  void check_agreement(bool enabled) { checks_ = enabled; }

  /// Replaces an array or view by the sum, minimum or maximum over all ranks. NaN propagates.
  template <operand Target>
  void all_reduce(Target&& target, reduce_op op = reduce_op::sum) {
    using T = detail::value_t<Target>;
    detail::check_writable<detail::writable<Target>>();
    constexpr const char* op_names[] = {"sum", "min", "max"};
    agree({"all_reduce", op_names[static_cast<int>(op)], describe(target)});
    if (target.size() == 0) return;
    if constexpr (detail::is_complex<T>) {
      if (op != reduce_op::sum) throw value_error("all_reduce: complex numbers have no order");
      through_dense(target, true, [&](const detail::region& dense) {
        transport_->all_reduce(detail::both_parts(detail::as_shape(dense, dense.size())), true, op);
      });
    } else if (op != reduce_op::sum) {
      using order = detail::ordered_key<T>;
      using key = typename order::key;
      const key nan = op == reduce_op::max ? detail::highest<key> : detail::lowest<key>;
      const auto keys = gpuarray::map(typename order::encode{nan}, target).eval();
      transport_->all_reduce(region_of(keys), false, op);
      target.assign(gpuarray::map(typename order::decode{}, keys));
    } else if constexpr (sizeof(T) >= 4) {
      through_dense(target, true, [&](const detail::region& dense) {
        transport_->all_reduce(dense, detail::is_floating<T>, op);
      });
    } else {
      const device_array<std::conditional_t<detail::is_floating<T>, float, std::int32_t>> wide =
          target;
      transport_->all_reduce(region_of(wide), detail::is_floating<T>, op);
      target.assign(wide.template astype<T>());
    }
  }

  /// Gives an array or view the values that it has on `root`.
  template <operand Target>
  void broadcast(Target&& target, int root = 0) {
    detail::check_writable<detail::writable<Target>>();
    agree({"broadcast", "", describe(target, root)});
    detail::check_rank("broadcast", root, size());
    if (target.size() == 0) return;
    through_dense(target, rank() == root,
                  [&](const detail::region& dense) { transport_->broadcast(dense, root); });
  }

  /// Every rank's operand, along a new first axis.
  template <operand E>
  [[nodiscard]] auto all_gather(const E& e) {
    agree({"all_gather", "", describe(e)});
    dims shape = size();
    for (const std::int64_t extent : e.shape()) shape.push_back(extent);
    auto all = empty<detail::value_t<E>>(shape);
    if (all.size() > 0) transport_->all_gather(region_of(all), detail::contiguous("all_gather", e));
    return all;
  }

  /// Sends an operand to rank `to` while an array or view receives from rank `from`. Either rank
  /// may be `no_rank`. What is sent is the value before the call, even where the two overlap.
  template <operand E, operand Target>
  void send_receive(const E& sent, int to, Target&& received, int from) {
    detail::check_writable<detail::writable<Target>>();
    agree({"send_receive", "", describe(sent, to), describe(received, from)});
    detail::check_rank("send_receive", to, size(), true);
    detail::check_rank("send_receive", from, size(), true);
    const detail::region nothing = detail::no_elements<bool>();
    detail::region out = to == no_rank ? nothing : detail::contiguous("send_receive", sent);
    if (from == no_rank) return transport_->send_receive(out, to, nothing, from);
    if (may_overlap(out, region_of(received))) out = region_of(sent.eval());
    through_dense(received, false, [&](const detail::region& dense) {
      transport_->send_receive(out, to, dense, from);
    });
  }

 private:
  template <class E>
  static detail::payload describe(const E& e, int peer = 0) {
    return {detail::dtype_name<detail::value_t<E>>(), e.shape(), peer};
  }

  void agree(const detail::intention& mine) const {
    detail::forbid_recording(mine.name.text, "involves other ranks");
    detail::check_mpi_runs(mine.name.text);
    if (checks_) detail::check_agreement(group_->gather(mine.name.text, mine));
  }

  /// Lets `write` fill `target`, by way of a dense stand-in if need be.
  template <class Target, class Write>
  static void through_dense(Target& target, bool reads_first, const Write& write) {
    const auto view = detail::view_of(target);
    if (view.is_contiguous()) return write(region_of(view));
    const auto dense = reads_first ? view.eval() : empty_like(view);
    write(region_of(dense));
    view.assign(dense);
  }

  std::unique_ptr<detail::mpi_group> group_;
  std::unique_ptr<detail::transport> transport_;
  bool checks_ = true;
};

}  // namespace GPUARRAY_NAMESPACE
