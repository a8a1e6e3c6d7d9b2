// Program order across streams. Each case holds a stream, so that a missing wait always shows, and
// so does a needless one.
#include <cstdint>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "support/checks.hpp"
#include "support/hold.hpp"
#include "support/on_stream.hpp"

using namespace support;

namespace {

constexpr int64_t n = 1 << 20;

ga::device_array<float> filled(float value, int64_t size = n) {
  return ga::full<float>(size, value);
}

bool has_one_device() {
  int count = 0;
  return cudaGetDeviceCount(&count) != cudaSuccess || count < 2;
}

bool cannot_prefetch() {
  int concurrent = 0;
  cudaDeviceGetAttribute(&concurrent, cudaDevAttrConcurrentManagedAccess, 0);
  return concurrent == 0;
}

}  // namespace

TEST_SUITE_BEGIN("holds");

TEST_CASE("a read, a write and another write each wait for the stream before") {
  with_holds([](hold& held) {
    const ga::stream first;
    const ga::stream second;
    const ga::stream third;
    const ga::stream fourth;
    auto written = filled(0);
    auto read = filled(1);
    auto overwritten = filled(0);
    auto early = filled(0);
    auto late = filled(0);
    held.block(first);
    on(first, [&] {
      written = 2;
      early = read + 0;
      overwritten = 3;
    });
    on(second, [&] { late = written + 0; });
    on(third, [&] { read = 9; });
    on(fourth, [&] { overwritten = 4; });
    CHECK(held.release());
    CHECK(holds_only(late, n, 2));
    CHECK(holds_only(early, n, 1));
    CHECK(holds_only(overwritten, n, 4));
  });
}

TEST_CASE("order holds with a thread that is still inside its scope") {
  with_holds([](hold& held) {
    auto x = filled(0);
    auto y = filled(0);
    const ga::stream mine;
    const ga::stream_scope scope(mine);
    held.block(mine);
    x = 7;
    std::thread([&] { on(ga::stream(), [&] { y = x + 0; }); }).join();
    CHECK(held.release());
    CHECK(holds_only(y, n, 7));
  });
}

TEST_CASE("other slices, shared inputs and other arrays do not wait") {
  with_holds([](hold& held) {
    const ga::stream busy;
    const ga::stream free;
    const auto input = filled(1);
    auto halves = ga::zeros<float>({2, n});
    held.block(busy);
    on(busy, [&] { halves(0) = input + 1; });
    on(free, [&] {
      halves(1) = input + 2;
      CHECK(holds_only(halves(1), n, 3));
      CHECK(holds_only(filled(5), n, 5));
    });
    CHECK(held.release());
    CHECK(holds_only(halves(0), n, 2));
  });
}

TEST_CASE("memory that another stream still reads is not reused") {
  with_holds([](hold& held) {
    const ga::stream s1;
    const ga::stream s2;
    ga::trim_memory();
    std::optional a = on(s1, [] { return filled(1); });
    held.block(s2);
    const auto b = on(s2, [&] { return (*a + 0).eval(); });
    const auto c = on(s1, [&] {
      a.reset();
      return filled(9);
    });
    CHECK(held.release());
    CHECK(holds_only(b, n, 1));
    CHECK(holds_only(c, n, 9));
  });
}

TEST_CASE("a small block that the default stream still uses goes to no other stream") {
  with_holds([](hold& held) {
    const ga::stream other;
    held.block(cudaStreamLegacy);
    static_cast<void>(filled(1, 256));
    const auto kept = on(other, [] { return filled(2, 256); });
    const auto next = filled(3, 256);
    CHECK(held.release());
    CHECK(holds_only(kept, 256, 2));
    CHECK(holds_only(next, 256, 3));
  });
}

TEST_CASE("memory freed on a held stream is not reused when the pool grows") {
  with_holds([](hold& held) {
    const ga::stream s1;
    const ga::stream s2;
    const ga::stream s3;
    ga::trim_memory();
    held.block(s1);
    on(s1, [] { filled(1); });
    on(s2, [] { filled(3, 32 * n); });
    const auto c = on(s3, [] { return filled(2); });
    CHECK(held.release());
    ga::synchronize();
    CHECK(holds_only(c, n, 2));
  });
}

TEST_CASE("pinned copies do not wait, and their memory lives until they end") {
  with_holds([](hold& held) {
    // Fills the cache, since pinning more memory may wait for the device.
    static_cast<void>(std::vector(3, ga::pinned_array<float>(n)));
    const ga::stream s;
    auto d = filled(5);
    std::optional<ga::pinned_array<float>> p(std::in_place, ga::dims{n});
    ga::pinned_array<float> back(n);
    for (float& value : p->host()) value = 1;
    held.block(s);
    on(s, [&] {
      d = *p;
      back = d;
    });
    p.reset();
    const ga::pinned_array<float> zeros(n);
    CHECK(held.release());
    CHECK(back.host().back() == 1);
    CHECK(holds_only(d, n, 1));
  });
}

TEST_CASE("whatever brings values to the host waits for them") {
  const auto reads_five = [](auto x, auto read) {
    with_holds([&](hold& held) {
      const ga::stream s;
      x = 0;
      held.block(s);
      on(s, [&] { x = 5; });
      const std::jthread releaser([&] { held.release(); });
      CHECK(read(s, x) == 5);
    });
  };
  using stream = const ga::stream&;
  const auto x = ga::zeros<float>({64, 64});
  reads_five(x, [](stream s, auto& a) {
    const ga::stream_scope scope(s);
    return holds_only(a(_, slice(_, _, 2)), {64, 32}, 5) ? 5 : 0;
  });
  reads_five(x, [](stream, auto& a) { return a(-1, -1).item(); });
  reads_five(x, [](stream, auto& a) { return (a(-1, -1) + 0).item(); });
  reads_five(x, [](stream, auto& a) { return text(a(0, slice(0, 1))) == "[5.]" ? 5 : 0; });
  reads_five(filled(0, 8 * n), [](stream, auto& a) { return a.to_host().front(); });
  reads_five(ga::managed_array<float>(n), [](stream, auto& a) { return a.host().back(); });
  reads_five(ga::pinned_array<float>(n), [](stream, auto& a) { return a.host().back(); });
  reads_five(ga::pinned_array<float>(n), [](stream, auto& a) { return a.to_host().back(); });
}

TEST_CASE("a staged transfer keeps its place on the per-thread stream") {
  with_holds([](hold& held) {
    auto x = filled(0, 8 * n);
    const ga::stream_scope scope(cudaStreamPerThread);
    held.block(cudaStreamPerThread);
    x = 5;
    const std::jthread releaser([&] { held.release(); });
    CHECK(holds_only(x, 8 * n, 5));
  });
}

TEST_CASE("the user's stream may be destroyed with work pending") {
  with_holds([](hold& held) {
    auto x = filled(0);
    cudaStream_t own = nullptr;
    REQUIRE(cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking) == cudaSuccess);
    held.block(own);
    on(own, [&] {
      CHECK(ga::current_stream().native() == own);
      x = 6;
    });
    REQUIRE(cudaStreamDestroy(own) == cudaSuccess);
    const auto y = (x + 0).eval();
    CHECK(held.release());
    CHECK(holds_only(y, n, 6));
  });
}

TEST_CASE("a graph is ordered like an operation, and may die while it waits") {
  // The driver's graph must outlast its launch, or later graphs on other streams may hang.
  auto& retired = ga::detail::retired_graphs::instance();
  with_holds([&](hold& held) {
    const ga::stream writer;
    const ga::stream replayer;
    auto x = filled(0);
    auto y = filled(0);
    auto step = std::make_unique<ga::graph>([&] { y = (x + 1).eval() + 1; });
    held.block(writer);
    on(writer, [&] { x = 5; });
    on(replayer, [&] { step->launch(); });
    step.reset();
    if (!held.is_released()) CHECK(retired.size() == 1);
    const auto reusing = filled(9);
    const auto z = (y + 0).eval();
    CHECK(held.release());
    CHECK(holds_only(z, n, 7));
    CHECK(holds_only(reusing, n, 9));
  });
  ga::trim_memory();
  CHECK(retired.size() == 0);
}

TEST_SUITE_END();

TEST_CASE("the default stream is the legacy one") {
  CHECK(ga::current_stream().native() == cudaStreamLegacy);
  CHECK(on(cudaStream_t{}, ga::current_stream).native() == cudaStreamLegacy);
}

TEST_CASE("running out of memory trims the pool, and leaves no CUDA error pending" *
          doctest::test_suite("whole GPU")) {
  const auto too_much = [](int64_t bytes) {
    return [=] { return ga::empty<std::uint8_t>(bytes); };
  };
  // The second request is small enough to reach CUDA, which refuses it before and after the trim.
  for (const int64_t bytes : {int64_t{1} << 50, ga::memory_info().total}) {
    filled(0, 16 * n);
    CHECK(throws<ga::out_of_memory>(too_much(bytes), {"asked for", "in use", "free"}));
    CHECK(cudaPeekAtLastError() == cudaSuccess);
    CHECK(ga::sum(filled(1, 4)).item() == 4);
  }
}

TEST_CASE("trimming gives the pool's memory back" * doctest::test_suite("whole GPU")) {
  ga::trim_memory();
  filled(0, 64 * n);
  ga::synchronize();
  const int64_t while_cached = ga::memory_info().free;
  ga::trim_memory();
  CHECK(ga::memory_info().free - while_cached >= 32 * n * 4);
}

TEST_CASE("managed memory moves ahead of its use, and takes advice" *
          doctest::skip(cannot_prefetch())) {
  ga::managed_array<float> m(4 * n);
  const auto fact = [&](cudaMemRangeAttribute which) {
    int value = 0;
    REQUIRE(cudaMemRangeGetAttribute(&value, sizeof value, which, m.data(), m.nbytes()) ==
            cudaSuccess);
    return value;
  };
  const auto last_sent_to = [&] { return fact(cudaMemRangeAttributeLastPrefetchLocation); };

  for (float& value : m.host()) value = 2;
  CHECK(last_sent_to() == cudaInvalidDeviceId);
  CHECK(ga::sum(m).item() == 8 * n);
  CHECK(last_sent_to() == 0);
  CHECK(m.host().front() == 2);
  CHECK(last_sent_to() == cudaCpuDeviceId);
  m.prefetch();
  CHECK(last_sent_to() == 0);

  m.advise(ga::advice::read_mostly);
  CHECK(fact(cudaMemRangeAttributeReadMostly) == 1);
  m.advise(ga::advice::prefer_device);
  CHECK(fact(cudaMemRangeAttributeReadMostly) == 0);
  CHECK(fact(cudaMemRangeAttributePreferredLocation) == 0);
  m.advise(ga::advice::prefer_host);
  CHECK(fact(cudaMemRangeAttributePreferredLocation) == cudaCpuDeviceId);
  m.host().front() = 6;
  CHECK(ga::sum(m).item() == 8 * n + 4);
  CHECK(last_sent_to() == cudaCpuDeviceId);
  m.advise(ga::advice::none);
  CHECK(fact(cudaMemRangeAttributePreferredLocation) == cudaInvalidDeviceId);
}

TEST_CASE("two GPUs: an array dies into its own device's pool" * doctest::skip(has_one_device())) {
  ga::trim_memory();
  std::optional a = filled(1);
  const float* const address = a->data();
  {
    const ga::device_scope on_second(1);
    a.reset();
    CHECK(ga::current_stream().device() == 1);
  }
  CHECK(filled(2).data() == address);
}

TEST_CASE("two GPUs: only plain copies may mix them" * doctest::skip(has_one_device())) {
  const auto a = filled(1);
  const ga::stream of_first;
  const ga::device_scope on_second(1);
  CHECK(throws<ga::value_error>([&] { return (a + 0).eval(); }, {"device 0", "device 1"}));
  CHECK(throws<ga::value_error>([&] { on(of_first, [] {}); }, {"device 0", "device 1"}));
  CHECK(holds_only(ga::device_array<float>(a) + 1, n, 2));
}
