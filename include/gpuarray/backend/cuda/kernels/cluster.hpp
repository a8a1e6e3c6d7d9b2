#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/kernels/built_ins.hpp>

// From compute capability 9.0 on, neighbouring blocks may form a cluster. They run together, and
// reach each other's shared memory, so they can merge their sums without a second launch.
namespace GPUARRAY_NAMESPACE::detail::backend {

inline constexpr int most_cluster_blocks = 8;

/// Takes one delivery of values to the first block of a cluster. It lies in shared memory. A
/// barrier for the whole cluster would take twice as long, since it waits for all other memory too.
class alignas(16) cluster_mailbox {
 public:
  /// Every thread of the cluster must call it first. `bytes` will be sent in all.
  GPUARRAY_DEVICE void open([[maybe_unused]] int bytes) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    if (threadIdx.x == 0) {
      asm volatile(
          "mbarrier.init.shared.b64 [%0], 1;\n"
          "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;\n"
          "fence.mbarrier_init.release.cluster;" ::"r"(own(&barrier_)),
          "r"(bytes)
          : "memory");
    }
    asm volatile("barrier.cluster.arrive.relaxed;\nbarrier.cluster.wait;" ::: "memory");
#endif
  }

  /// Stores `value` where the first block has what this one has at `shared`.
  template <class Real>
  GPUARRAY_DEVICE void send([[maybe_unused]] Real* shared, [[maybe_unused]] Real value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#define GPUARRAY_SEND(type, constraint)                                                         \
  asm volatile("st.async.shared::cluster.mbarrier::complete_tx::bytes." type " [%0], %1, [%2];" \
               :                                                                                \
               : "r"(in_first(shared)), constraint(value), "r"(in_first(&barrier_))             \
               : "memory")
    if constexpr (sizeof(Real) == 4) {
      GPUARRAY_SEND("f32", "f");
    } else {
      GPUARRAY_SEND("f64", "d");
    }
#undef GPUARRAY_SEND
#endif
  }

  /// In the first block, waits until all has arrived.
  GPUARRAY_DEVICE void receive() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    for (unsigned is_complete = 0; is_complete == 0;) {
      asm volatile(
          "{.reg .pred done;\n"
          "mbarrier.try_wait.parity.shared.b64 done, [%1], 0;\n"
          "selp.u32 %0, 1, 0, done;}"
          : "=r"(is_complete)
          : "r"(own(&barrier_))
          : "memory");
    }
#endif
  }

 private:
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  GPUARRAY_DEVICE static unsigned own(const void* shared) {
    return static_cast<unsigned>(__cvta_generic_to_shared(shared));
  }

  GPUARRAY_DEVICE static unsigned in_first(const void* shared) {
    unsigned address = own(shared);
    asm("mapa.shared::cluster.u32 %0, %0, 0;" : "+r"(address));
    return address;
  }
#endif

  [[maybe_unused]] std::uint64_t barrier_;
};

}  // namespace GPUARRAY_NAMESPACE::detail::backend
