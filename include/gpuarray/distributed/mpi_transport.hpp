#pragma once

#include <algorithm>
#include <cstdint>

#include <gpuarray/distributed/mpi_group.hpp>
#include <gpuarray/distributed/transport.hpp>
#include <gpuarray/runtime/memory/transfer.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Passes chunks through pinned memory, so that any MPI will do. Every call waits for the device.
class mpi_transport final : public transport {
 public:
  explicit mpi_transport(const mpi_group& group) : group_(group) {}

  [[nodiscard]] const char* name() const override { return "mpi"; }

  void all_reduce(const region& values, bool floating, reduce_op op) override {
    const bool wide = values.itemsize == 8;
    MPI_Datatype integer = wide ? MPI_INT64_T : MPI_INT32_T;
    MPI_Datatype type = floating ? (wide ? MPI_DOUBLE : MPI_FLOAT) : integer;
    MPI_Op combine = op == reduce_op::sum ? MPI_SUM : (op == reduce_op::min ? MPI_MIN : MPI_MAX);
    for_each_chunk(values.nbytes(), 1, [&](std::byte* host, std::int64_t at, int bytes) {
      download("all_reduce", host, part(values, at, bytes));
      check_mpi(MPI_Allreduce(MPI_IN_PLACE, host, bytes / values.itemsize, type, combine, comm()),
                "all_reduce");
      upload("all_reduce", part(values, at, bytes), host);
    });
  }

  void broadcast(const region& values, int root) override {
    for_each_chunk(values.nbytes(), 1, [&](std::byte* host, std::int64_t at, int bytes) {
      if (group_.rank() == root) download("broadcast", host, part(values, at, bytes));
      check_mpi(MPI_Bcast(host, bytes, MPI_BYTE, root, comm()), "broadcast");
      if (group_.rank() != root) upload("broadcast", part(values, at, bytes), host);
    });
  }

  void all_gather(const region& all, const region& mine) override {
    for_each_chunk(mine.nbytes(), group_.size(), [&](std::byte* host, std::int64_t at, int bytes) {
      const auto share_of = [&](std::int64_t rank) { return host + rank * bytes; };
      download("all_gather", share_of(group_.rank()), part(mine, at, bytes));
      check_mpi(MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, host, bytes, MPI_BYTE, comm()),
                "all_gather");
      for (int rank = 0; rank < group_.size(); ++rank) {
        upload("all_gather", part(all, rank * mine.nbytes() + at, bytes), share_of(rank));
      }
    });
  }

  void send_receive(const region& sent, int to, const region& received, int from) override {
    const std::int64_t longer = std::max(sent.nbytes(), received.nbytes());
    for_each_chunk(longer, 2, [&](std::byte* host, std::int64_t at, int bytes) {
      const region out = part(sent, at, bytes);
      const region in = part(received, at, bytes);
      const auto count = [](const region& chunk) { return static_cast<int>(chunk.nbytes()); };
      download("send_receive", host, out);
      check_mpi(MPI_Sendrecv(host, count(out), MPI_BYTE, count(out) > 0 ? to : MPI_PROC_NULL, 0,
                             host + bytes, count(in), MPI_BYTE,
                             count(in) > 0 ? from : MPI_PROC_NULL, 0, comm(), MPI_STATUS_IGNORE),
                "send_receive");
      upload("send_receive", in, host + bytes);
    });
  }

 private:
  [[nodiscard]] MPI_Comm comm() const { return group_.native(); }

  static region part(const region& of, std::int64_t at, std::int64_t bytes) {
    return flat_part(of, at / of.itemsize, bytes / of.itemsize);
  }

  /// Calls `visit(host, at, bytes)`, with room at `host` for `copies` times `bytes`.
  template <class Visit>
  static void for_each_chunk(std::int64_t total, int copies, const Visit& visit) {
    constexpr std::int64_t most_pinned = 32 << 20;
    constexpr std::int64_t widest = 16;  // of the elements, none of which a chunk may cut
    const std::int64_t room = std::min(most_pinned / copies, settings().piece_limit);
    const std::int64_t chunk = room / widest * widest;
    if (total == 0) return;
    const pinned_slot slot(std::min(chunk, total) * copies);
    for (std::int64_t at = 0; at < total; at += chunk) {
      visit(slot.data(), at, static_cast<int>(std::min(chunk, total - at)));
    }
  }

  const mpi_group& group_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
