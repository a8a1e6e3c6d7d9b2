#pragma once

#include <nccl.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

#include <gpuarray/distributed/mpi_group.hpp>
#include <gpuarray/distributed/transport.hpp>
#include <gpuarray/runtime/operation.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// NCCL may hang if two ranks share a GPU. Ordinals would not tell, since a scheduler can show each
/// rank its own GPU as device 0.
inline bool each_rank_has_its_own_gpu(const mpi_group& group) {
  cudaDeviceProp properties{};
  backend::check(cudaGetDeviceProperties(&properties, backend::current_device()), "communicator");
  auto ids = group.gather("communicator", properties.uuid);
  const auto compare = [](const auto& a, const auto& b) { return std::memcmp(&a, &b, sizeof a); };
  std::sort(ids.begin(), ids.end(),
            [&](const auto& a, const auto& b) { return compare(a, b) < 0; });
  return std::adjacent_find(ids.begin(), ids.end(), [&](const auto& a, const auto& b) {
           return compare(a, b) == 0;
         }) == ids.end();
}

/// Queues its work on the current stream, and does not wait.
class nccl_transport final : public transport {
 public:
  explicit nccl_transport(const mpi_group& group) : rank_(group.rank()) {
    struct {
      ncclUniqueId id;
      ncclResult_t status;
    } start{};
    if (rank_ == 0) start.status = ncclGetUniqueId(&start.id);
    check_mpi(MPI_Bcast(&start, sizeof start, MPI_BYTE, 0, group.native()), "communicator");
    check(start.status, "communicator");
    check(ncclCommInitRank(&comm_, group.size(), start.id, rank_), "communicator");
  }

  /// Destroying waits for queued work, which after a failure never ends.
  ~nccl_transport() override {
    if (comm_ == nullptr) return;
    ncclResult_t earlier = ncclSuccess;
    const bool sound =
        ncclCommGetAsyncError(comm_, &earlier) == ncclSuccess && earlier == ncclSuccess;
    (sound ? ncclCommDestroy : ncclCommAbort)(comm_);
  }

  [[nodiscard]] const char* name() const override { return "nccl"; }

  void all_reduce(const region& values, bool floating, reduce_op op) override {
    const bool wide = values.itemsize == 8;
    const ncclDataType_t integer = wide ? ncclInt64 : ncclInt32;
    const ncclDataType_t type = floating ? (wide ? ncclFloat64 : ncclFloat32) : integer;
    const ncclRedOp_t combine =
        op == reduce_op::sum ? ncclSum : (op == reduce_op::min ? ncclMin : ncclMax);
    run("all_reduce", {writing(values)}, [&](cudaStream_t stream) {
      return ncclAllReduce(values.data(), values.data(), values.size(), type, combine, comm_,
                           stream);
    });
  }

  void broadcast(const region& values, int root) override {
    run("broadcast", {use{&values, rank_ != root}}, [&](cudaStream_t stream) {
      return ncclBroadcast(values.data(), values.data(), values.nbytes(), ncclUint8, root, comm_,
                           stream);
    });
  }

  void all_gather(const region& all, const region& mine) override {
    run("all_gather", {writing(all), reading(mine)}, [&](cudaStream_t stream) {
      return ncclAllGather(mine.data(), all.data(), mine.nbytes(), ncclUint8, comm_, stream);
    });
  }

  void send_receive(const region& sent, int to, const region& received, int from) override {
    run("send_receive", {writing(received), reading(sent)}, [&](cudaStream_t stream) {
      ncclResult_t status = ncclGroupStart();
      if (status != ncclSuccess) return status;
      if (sent.size() > 0)
        status = ncclSend(sent.data(), sent.nbytes(), ncclUint8, to, comm_, stream);
      if (received.size() > 0 && status == ncclSuccess) {
        status = ncclRecv(received.data(), received.nbytes(), ncclUint8, from, comm_, stream);
      }
      const ncclResult_t ended = ncclGroupEnd();
      return status != ncclSuccess ? status : ended;
    });
  }

 private:
  /// After a failure only aborting releases the kernels that wait for other ranks.
  void check(ncclResult_t status, const char* name) {
    if (status == ncclSuccess) return;
    if (comm_ != nullptr) ncclCommAbort(std::exchange(comm_, nullptr));
    throw device_error(message(name, ": NCCL: ", ncclGetErrorString(status)), status);
  }

  template <class Enqueue>
  void run(const char* name, const use_list& uses, const Enqueue& enqueue) {
    if (comm_ == nullptr) {
      throw device_error(message(name, ": NCCL has failed earlier"), ncclInvalidUsage);
    }
    if (const int current = backend::current_device(); current != device_) {
      throw value_error(message(name, ": the communicator is on device ", device_, ", but device ",
                                current, " is current"));
    }
    ncclResult_t earlier = ncclSuccess;
    check(ncclCommGetAsyncError(comm_, &earlier), name);
    check(earlier, name);
    const dims& shape = uses.front().elements->shape;
    operation work(name, shape, uses);
    check(enqueue(work.launch().stream), name);
  }

  int rank_;
  int device_ = backend::current_device();
  ncclComm_t comm_ = nullptr;
};

}  // namespace GPUARRAY_NAMESPACE::detail
