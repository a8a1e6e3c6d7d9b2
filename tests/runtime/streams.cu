// Streams and threads as both back ends see them. cuda/ordering.cu forces the races.
#include <malloc.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "support/checks.hpp"
#include "support/on_stream.hpp"
#include "support/on_threads.hpp"

using namespace support;

namespace {

constexpr int threads = 8;
constexpr int64_t length = 256;

// What the threads of the mixed test have in common.
struct common_arrays {
  const ga::device_array<int> ones = ga::ones<int>(length);
  ga::device_array<int> rows = ga::zeros<int>({threads, length});  // one for each thread
  ga::device_array<int> total = ga::zeros<int>(length);            // under the mutex
  std::mutex mutex;
  std::atomic<int64_t> wrong_values{0};
};

constexpr int operations_per_round = 10;

// Adds one to the thread's row and to the total, by a detour through every kind of operation.
void mixed_round(common_arrays& common, int round, const ga::stream& side,
                 const ga::graph& add_to_row) {
  ga::device_array<int> twos = common.ones + common.ones;
  const ga::pinned_array<int> pinned = twos;
  const auto moved = on(side, [&] { return ga::device_array<int>(pinned); });
  twos = round;
  twos += moved;
  add_to_row.launch();
  {
    const std::lock_guard lock(common.mutex);
    common.total += common.ones;
  }
  const auto uploaded = ga::to_device({round});
  if (ga::sum(twos).item() != (round + 2) * length) ++common.wrong_values;
  if (uploaded.item() != round) ++common.wrong_values;
}

int64_t heap_bytes() {
  const auto heap = mallinfo2();
  return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
}

void check_mixed_operations(int operations) {
  const int rounds = operations / operations_per_round / threads;
  {
    common_arrays common;
    std::atomic<int> warmed_up{0};
    int64_t heap_when_warm = 0;
    int64_t heap_at_end = 0;
    std::atomic<int> finished{0};
    on_threads_at_once(threads, [&](int thread) {
      const ga::stream own;
      ga::stream side;
      const ga::stream_scope scope(own);
      const auto row = common.rows(thread);
      const ga::graph add_to_row([&] { row += common.ones; });
      for (int round = 0; round < rounds; ++round) {
        if (round % 16 == 0) side = ga::stream();
        mixed_round(common, round, side, add_to_row);
        if (round == rounds / 10 && ++warmed_up == threads) heap_when_warm = heap_bytes();
      }
      if (++finished == threads) {
        heap_at_end = heap_bytes();
        finished.notify_all();
      }
      // What a thread leaks until it ends must count too.
      for (int seen = finished; seen != threads; seen = finished) finished.wait(seen);
    });
    CHECK(common.wrong_values == 0);
    CHECK(holds_only(common.rows, {threads, length}, rounds));
    CHECK(holds_only(common.total, length, rounds * threads));
    CHECK(heap_at_end - heap_when_warm < 2 << 20);
  }
  CHECK(ga::memory_stats().in_use == 0);
}

}  // namespace

TEST_CASE("scopes nest, and belong to their thread") {
  const ga::stream outside = ga::current_stream();
  const ga::stream first;
  const ga::stream second;
  CHECK(first != second);
  {
    const ga::stream_scope scope(first);
    CHECK(on(second, ga::current_stream) == second);
    CHECK(on(second.native(), ga::current_stream) == second);
    CHECK(ga::current_stream() == first);
    std::thread([&] { CHECK(ga::current_stream() == outside); }).join();
  }
  CHECK(ga::current_stream() == outside);
}

TEST_CASE("a chain of work passes through streams that die at once") {
  constexpr int64_t n = 1 << 20;
  const auto ones = ga::ones<int>(n);
  auto x = ga::zeros<int>(n);
  for (int step = 0; step < 50; ++step) on(ga::stream(), [&] { x += ones; });
  CHECK(holds_only(x, n, 50));
}

TEST_CASE("more slices than an array can tell apart stay in order") {
  constexpr int64_t slices = 100;
  constexpr int64_t n = 1 << 14;
  const std::vector<ga::stream> streams(3);
  auto x = ga::zeros<int>({slices, n});
  const auto ones = ga::ones<int>(n);
  for (int64_t k = 1; k < slices; ++k) on(streams[k % 3], [&] { x(k) = x(k - 1) + ones; });
  CHECK(follows(x, {slices, n}, [](int64_t i) { return i / n; }));
}

TEST_CASE("one thread may wait for the device while another records a graph") {
  const auto ones = ga::ones<int>(length);
  auto rows = ga::zeros<int>({threads, length});
  on_threads(threads, [&](int thread) {
    for (int round = 0; round < 10; ++round) {
      ga::graph([&] {
        rows(thread) += ones;
        std::this_thread::yield();
      }).launch();
      thread == 0 ? ga::trim_memory() : ga::synchronize();
    }
  });
  CHECK(holds_only(rows, {threads, length}, 10));
}

TEST_CASE("mixed operations on eight threads" * doctest::test_suite("repetitive")) {
  check_mixed_operations(4000);
}

TEST_CASE("a million mixed operations on eight threads" * doctest::test_suite("large")) {
  check_mixed_operations(1000000);
}

TEST_CASE("scopes may end in any order") {
  const ga::stream before = ga::current_stream();
  const ga::stream first;
  const ga::stream second;
  auto x = ga::zeros<float>(4);
  auto scope = std::make_unique<ga::stream_scope>(first);
  x += 1;
  scope = std::make_unique<ga::stream_scope>(second);
  CHECK(ga::current_stream() == second);
  x += 1;
  scope.reset();
  CHECK(ga::current_stream() == before);
  CHECK(holds_only(x, 4, 2));
}
