#include <cstdint>
#include <cstring>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include "support/checks.hpp"

using namespace support;

namespace {

int64_t in_use() { return ga::memory_stats().in_use; }

// A failed test must not leave its limits to the next.
struct limits_scope {
  limits_scope() = default;
  limits_scope(const limits_scope&) = delete;
  limits_scope& operator=(const limits_scope&) = delete;
  ~limits_scope() { ga::reset_memory_limits(); }
};

using on_device = ga::device_allocator<float>;
using managed = ga::managed_allocator<float>;
using pinned = ga::pinned_allocator<float>;

}  // namespace

TEST_CASE_TEMPLATE("an allocator keeps the standard's contract", Allocator, on_device, managed,
                   pinned) {
  using traits = std::allocator_traits<Allocator>;
  using of_bytes = typename traits::template rebind_alloc<char>;
  static_assert(traits::is_always_equal::value && of_bytes::kind == Allocator::kind);
  Allocator allocator;
  CHECK(Allocator(of_bytes(allocator)) == allocator);
  const int64_t before = in_use();

  const std::vector<int64_t> sizes{1, 3, 1000, 1000, 1 << 20};
  std::vector<float*> blocks;
  for (const int64_t size : sizes) {
    blocks.push_back(traits::allocate(allocator, size));
    CHECK(reinterpret_cast<std::uintptr_t>(blocks.back()) % 64 == 0);
    ga::borrow(blocks.back(), size) = blocks.size();
  }
  CHECK(in_use() - before == 4 * std::accumulate(sizes.begin(), sizes.end(), int64_t{0}));
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    CHECK(holds_only(ga::borrow(blocks[k], sizes[k]), sizes[k], k + 1));
    traits::deallocate(allocator, blocks[k], sizes[k]);
  }
  traits::deallocate(allocator, traits::allocate(allocator, 0), 0);
  CHECK(throws<ga::shape_error>([&] { return allocator.allocate(SIZE_MAX / 2); }, {"allocate"}));
  CHECK(in_use() == before);
}

TEST_CASE_TEMPLATE("an allocator obeys the limit", Allocator, on_device, managed, pinned) {
  using array = ga::device_array<float, Allocator>;
  const limits_scope limits;
  const int64_t before = in_use();
  ga::set_memory_limit(before + 4000);
  array a(600);
  CHECK(throws<ga::out_of_memory>([] { return array(401); },
                                  {"asked for 1604 bytes", "in use", "free", "set_memory_limit"}));
  CHECK(in_use() == before + 2400);
  CHECK(holds_only(array(400), 400, 0));
  a = array();
  CHECK(holds_only(array(1000), 1000, 0));
}

TEST_CASE_TEMPLATE("its arrays are operands like any other", Allocator, on_device, managed,
                   pinned) {
  ga::device_array<float, Allocator> a = counting<float>({30, 40});
  a(0) = 0;
  a = a + 1;
  const auto expected = [](int64_t i) { return i < 40 ? 1 : i + 1; };
  CHECK(follows(a, {30, 40}, expected));
  CHECK(follows(ga::device_array<float>(a), {30, 40}, expected));
  CHECK(follows(ga::managed_array<float>(a), {30, 40}, expected));
  CHECK(follows(ga::pinned_array<float>(a), {30, 40}, expected));
}

TEST_CASE_TEMPLATE("the host shares its memory", Allocator, managed, pinned) {
  std::vector<float, Allocator> vector;
  for (int i = 0; i < 1000; ++i) {
    vector.push_back(static_cast<float>(i));  // NOLINT(performance-*): growing is the point
  }
  const auto view = ga::borrow(vector);
  view = view + 1;
  ga::synchronize();
  CHECK(std::accumulate(vector.begin(), vector.end(), 0.F) == 500500);

  ga::device_array<float, Allocator> a(1 << 22);
  for (const float value : {1.F, 2.F}) {
    for (float& element : a.host()) element = value;
    CHECK(ga::sum(a).item() == value * (1 << 22));
    a = a + 1;
    CHECK(a.host().back() == value + 1);
  }
  CHECK(ga::device_array<float, Allocator>().host().empty());
}

TEST_CASE("prefetching and advice change no value") {
  ga::managed_array<float> m(5000);
  for (const auto hint : {ga::advice::read_mostly, ga::advice::prefer_device,
                          ga::advice::prefer_host, ga::advice::none}) {
    m.advise(hint);
    m.host().front() += 1;
    m.prefetch();
    m = m + 1;
  }
  CHECK(follows(m, 5000, [](int64_t i) { return i == 0 ? 8 : 4; }));
  CHECK_NOTHROW(ga::managed_array<float>().prefetch());
  CHECK_NOTHROW(ga::managed_array<float>().advise(ga::advice::read_mostly));
}

TEST_CASE("managed memory has a limit of its own") {
  const limits_scope limits;
  CHECK(throws<ga::out_of_memory>([] { return ga::managed_array<float>(1LL << 50); },
                                  {"managed", "set_managed_limit can allow more"}));
  ga::set_managed_limit(4000);
  const ga::managed_array<float> m(600);
  CHECK(throws<ga::out_of_memory>([] { return ga::managed_array<float>(401); },
                                  {"1604 bytes of managed", "set_managed_limit allows 4000"}));
  CHECK(ga::managed_array<float>(400).size() == 400);
  CHECK(ga::zeros<float>(5000).size() == 5000);
  CHECK(throws<ga::value_error>([] { ga::set_managed_limit(-1); }, {"set_managed_limit", "-1"}));
  CHECK(throws<ga::value_error>([] { ga::set_memory_limit(-1); }, {"set_memory_limit", "-1"}));
}

TEST_CASE("statistics count what was asked for") {
  ga::reset_peak_memory();
  const ga::memory_statistics before = ga::memory_stats();
  CHECK(before.peak == before.in_use);
  const auto kept = ga::empty<float>(100);
  static_cast<void>(ga::empty<double>(1000));
  static_cast<void>(ga::empty<double>(0));
  ga::trim_memory();
  const ga::memory_statistics after = ga::memory_stats();
  CHECK(after.in_use - before.in_use == 400);
  CHECK(after.peak - before.in_use == 8400);
  CHECK(after.allocations - before.allocations == 2);
  ga::reset_peak_memory();
  CHECK(ga::memory_stats().peak == after.in_use);

  const auto [free, total] = ga::memory_info();
  CHECK(free > 0);
  CHECK(free <= total);
}

TEST_CASE("out of memory says how much, and the next call works") {
  const auto a = constant(4, 1);
  const std::string used = text("with ", in_use(), " in use");
  CHECK(throws<ga::out_of_memory>([] { return ga::empty<std::uint8_t>(1LL << 50); },
                                  {"asked for 1125899906842624 bytes", used.c_str(), "free"}));
  CHECK(ga::sum(a).item() == 4);
}

TEST_CASE("large transfers arrive whole, whatever their last chunk") {
  namespace tuning = ga::detail::tuning;
  constexpr int64_t least = tuning::staging_min_bytes;
  constexpr int64_t all_slots = int64_t{tuning::staging_threads} * tuning::staging_slot_bytes;
  std::vector<std::uint8_t> sent(least + all_slots + 12345);
  for (std::size_t i = 0; i < sent.size(); ++i) sent[i] = i % 251;
  for (const int64_t bytes : {least - 1, least, std::ssize(sent) - 1}) {
    const auto on_gpu = ga::to_device(std::span(sent).subspan(1, bytes));
    CHECK(on_gpu(-1).item() == sent[bytes]);
    std::vector<std::uint8_t> received(bytes + 1, 255);
    on_gpu.copy_to(std::span(received).first(bytes));
    CHECK(std::memcmp(received.data(), &sent[1], bytes) == 0);
    CHECK(received.back() == 255);
  }
}

TEST_CASE("the default stream keeps its last small blocks, until trim_memory") {
  auto& spares = ga::detail::pools().state_of(ga::detail::backend::current_device()).spares;
  const auto is_kept = [&](int64_t bytes) {
    std::byte* const block = spares.take(bytes);
    if (block != nullptr) spares.keep(block, bytes);
    return block != nullptr;
  };
  const auto drop = [](int64_t bytes) { static_cast<void>(ga::empty<std::uint8_t>(bytes)); };
  const bool keeps_any = ga::detail::settings().keeps_spare_blocks;
  ga::trim_memory();
  drop(4 << 20);
  drop(5 << 20);
  CHECK(is_kept(4 << 20) == keeps_any);
  CHECK_FALSE(is_kept(5 << 20));
  for (int64_t more = 1; more <= 16; ++more) drop(more << 10);
  CHECK_FALSE(is_kept(4 << 20));
  CHECK(is_kept(1 << 10) == keeps_any);
  ga::trim_memory();
  CHECK_FALSE(is_kept(1 << 10));
}
