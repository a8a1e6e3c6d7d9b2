#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/libraries/solver_session.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// The half of `solver` that does not iterate. `backend/cpu/solver.hpp` says what each call does.
class factoring_solver : public solver_session {
 public:
  using solver_session::solver_session;

  template <class T>
  bool factor_lu(workspace room, const matrices<T>& a, void* swaps, int* info) {
    const std::int64_t m = a.rows;
    const std::int64_t n = a.cols;
    if (const std::int64_t batch = batch_size(a.count, n); m == n && batch > 1) {
      const auto getrf = for_type<T>(cublasSgetrfBatched, cublasDgetrfBatched, cublasCgetrfBatched,
                                     cublasZgetrfBatched);
      const int side = static_cast<int>(n);
      auto** const list = listed(room, a);
      for_each_batch(room, a.count, batch, [&](std::int64_t k, int size) {
        check(getrf(blas(), side, list + k, side, static_cast<int*>(swaps) + k * n, info + k, size),
              name());
      });
      return false;
    }
    // Until 13.4 update 1, its offsets overflow.
    if (CUDART_VERSION <= 13040 && m * n > INT32_MAX) refuse("a matrix of 2^31 elements", "13.5");
    const cudaDataType type = data_type<T>;
    buffers work;
    check_solver(cusolverDnXgetrf_bufferSize(dense(), options(), m, n, type, a.first, m, type,
                                             &work.device_bytes, &work.host_bytes));
    if (!provide(room, work)) return true;
    for (std::int64_t k = 0; k < a.count; ++k) {
      check_solver(cusolverDnXgetrf(dense(), options(), m, n, type, a.at(k), m,
                                    static_cast<std::int64_t*>(swaps) + k * min_of(m, n), type,
                                    work.device, work.device_bytes, work.host, work.host_bytes,
                                    info + k));
    }
    return true;
  }

  template <class T>
  void factor_cholesky(workspace room, const matrices<T>& a, int* info) {
    const std::int64_t n = a.rows;
    const cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
    if (const std::int64_t batch = batch_size(a.count, n); batch > 1) {
      const auto potrf = for_type<T>(cusolverDnSpotrfBatched, cusolverDnDpotrfBatched,
                                     cusolverDnCpotrfBatched, cusolverDnZpotrfBatched);
      const int side = static_cast<int>(n);
      auto** const list = listed(room, a);
      return for_each_batch(room, a.count, batch, [&](std::int64_t k, int size) {
        check_solver(potrf(dense(), lower, side, list + k, side, info + k, size));
      });
    }
    const cudaDataType type = data_type<T>;
    buffers work;
    check_solver(cusolverDnXpotrf_bufferSize(dense(), options(), lower, n, type, a.first, n, type,
                                             &work.device_bytes, &work.host_bytes));
    if (!provide(room, work)) return;
    for (std::int64_t k = 0; k < a.count; ++k) {
      check_solver(cusolverDnXpotrf(dense(), options(), lower, n, type, a.at(k), n, type,
                                    work.device, work.device_bytes, work.host, work.host_bytes,
                                    info + k));
    }
  }

  template <class T>
  void substitute(workspace room, const matrices<T>& a, bool is_lower, bool has_unit_diagonal,
                  const matrices<T>& x) {
    const triangular_problem form(a, is_lower, x);
    const cublasSideMode_t side = form.is_left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
    const cublasFillMode_t fill = form.is_lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
    const cublasOperation_t turn = form.transposes ? CUBLAS_OP_T : CUBLAS_OP_N;
    const cublasDiagType_t diagonal = has_unit_diagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
    const vendor_t<T> one = vendor_number<T>(1);
    const std::int64_t n = a.rows;
    if (const std::int64_t batch = batch_size(x.count, max_of(n, x.cols)); batch > 1) {
      const auto trsm = for_type<T>(cublasStrsmBatched_64, cublasDtrsmBatched_64,
                                    cublasCtrsmBatched_64, cublasZtrsmBatched_64);
      auto** const triangles = listed(room, a);
      auto** const sides = listed(room, x);
      return for_each_batch(room, x.count, batch, [&](std::int64_t k, int size) {
        check(trsm(blas(), side, fill, turn, diagonal, form.rows, form.cols, &one, triangles + k, n,
                   sides + k, form.rows, size),
              name());
      });
    }
    const auto trsv = for_type<T>(cublasStrsv_64, cublasDtrsv_64, cublasCtrsv_64, cublasZtrsv_64);
    const auto trsm = for_type<T>(cublasStrsm_64, cublasDtrsm_64, cublasCtrsm_64, cublasZtrsm_64);
    for (std::int64_t k = 0; k < x.count && !room.is_dry_run(); ++k) {
      auto* const triangle = for_vendor(a.at(k));
      auto* const right = for_vendor(x.at(k));
      check(form.is_left ? trsv(blas(), fill, turn, diagonal, n, triangle, n, right, 1)
                         : trsm(blas(), side, fill, turn, diagonal, form.rows, form.cols, &one,
                                triangle, n, right, form.rows),
            name());
    }
  }

  template <class T>
  void factor_qr(workspace room, const matrices<T>& a, const matrices<T>& tau, int* info) {
    const cudaDataType type = data_type<T>;
    buffers work;
    check_solver(cusolverDnXgeqrf_bufferSize(dense(), options(), a.rows, a.cols, type, a.first,
                                             a.rows, type, tau.first, type, &work.device_bytes,
                                             &work.host_bytes));
    if (!provide(room, work)) return;
    for (std::int64_t k = 0; k < a.count; ++k) {
      check_solver(cusolverDnXgeqrf(dense(), options(), a.rows, a.cols, type, a.at(k), a.rows, type,
                                    tau.at(k), type, work.device, work.device_bytes, work.host,
                                    work.host_bytes, info + k));
    }
  }

  template <class T>
  void form_q(workspace room, const matrices<T>& a, const matrices<T>& tau, int* info) {
    if (a.rows * a.cols > INT32_MAX) {
      throw shape_error(message(name(), ": cuSOLVER cannot form a Q of 2^31 elements"));
    }
    const auto measure = for_type<T>(cusolverDnSorgqr_bufferSize, cusolverDnDorgqr_bufferSize,
                                     cusolverDnCungqr_bufferSize, cusolverDnZungqr_bufferSize);
    const auto orgqr =
        for_type<T>(cusolverDnSorgqr, cusolverDnDorgqr, cusolverDnCungqr, cusolverDnZungqr);
    const int m = static_cast<int>(a.rows);
    const int n = static_cast<int>(a.cols);
    const int reflections = static_cast<int>(tau.rows);
    int length = 0;
    check_solver(measure(dense(), m, n, reflections, for_vendor(a.first), m, for_vendor(tau.first),
                         &length));
    auto* const work = room.take<vendor_t<T>>(length);
    for (std::int64_t k = 0; k < a.count && !room.is_dry_run(); ++k) {
      check_solver(orgqr(dense(), m, n, reflections, for_vendor(a.at(k)), m, for_vendor(tau.at(k)),
                         work, length, info + k));
    }
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail::backend
