// The CPU back end after a fork, and with more threads than OpenBLAS was built for.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <string>

#include <gpuarray/core.hpp>

#include "support/thread_count.hpp"

namespace ga = gpuarray;

#if defined(_OPENMP) && defined(OPENBLAS_THREAD)

namespace {
std::atomic<int> callers{0};
std::atomic<int> most_callers{0};
}  // namespace

// Stands in front of OpenBLAS, and lingers so that callers pile up.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
void cblas_dgemm(CBLAS_ORDER order, CBLAS_TRANSPOSE form_a, CBLAS_TRANSPOSE form_b, blasint m,
                 blasint n, blasint k, double alpha, const double* a, blasint lda, const double* b,
                 blasint ldb, double beta, double* c, blasint ldc) {
  const int now = ++callers;
  for (int most = most_callers; most < now && !most_callers.compare_exchange_weak(most, now);) {
  }
  usleep(100000);
  reinterpret_cast<decltype(&cblas_dgemm)>(dlsym(RTLD_NEXT, "cblas_dgemm"))(
      order, form_a, form_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  --callers;
}

namespace {

bool keeps_within_openblas() {
  const std::string config = openblas_get_config();
  const auto stated = config.find("MAX_THREADS=");
  if (stated == std::string::npos) {
    std::puts("skipped the count of callers, since this OpenBLAS states no limit");
    return true;
  }
  const int limit = std::stoi(config.substr(stated + 12));
  const support::thread_count_scope many(4 * limit);
  const auto product = ga::matmul(ga::ones<double>({2048, 32}), ga::ones<double>({32, 32})).eval();
  std::printf("%d callers at once, where OpenBLAS takes %d\n", most_callers.load(), limit);
  return product(-1, -1).item() == 32 && most_callers > 0 && most_callers <= limit;
}

}  // namespace
#endif

namespace {

bool works_after_fork() {
  const support::thread_count_scope two(2);
  auto a = ga::ones<float>({256, 256});
  if (fork() == 0) {
    alarm(20);
    a += 1;
    _exit(ga::matmul(a, a)(-1, -1).item() == 1024 ? 0 : 1);
  }
  int status = -1;
  wait(&status);
  std::printf("the child of a fork ended with status %d\n", status);
  return status == 0;
}

}  // namespace

int main() {
  if (!works_after_fork()) return 1;
#if defined(_OPENMP) && defined(OPENBLAS_THREAD)
  return keeps_within_openblas() ? 0 : 1;
#else
  std::puts("skipped the count of callers, which needs OpenMP and OpenBLAS");
#endif
}
