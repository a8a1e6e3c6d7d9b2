// Every rank runs every test. Expected values are closed forms in the rank and the number of ranks.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <gpuarray/distributed.hpp>

#include "support/piece_limit.hpp"

namespace ga = gpuarray;

namespace {

using ga::_, ga::slice;

ga::communicator* world = nullptr;

/// The 300 numbers from `first` on, in steps of `step`.
std::vector<int> sequence(int first, int step = 1) {
  std::vector<int> values(300);
  for (int i = 0; i < 300; ++i) values[i] = first + i * step;
  return values;
}

ga::device_array<int> numbers_of(int rank) {
  return ga::to_device(sequence(1000 * rank), {20, 15});
}

int next_rank() { return (world->rank() + 1) % world->size(); }
int previous_rank() { return (world->rank() + world->size() - 1) % world->size(); }

template <class T>
std::vector<T> reduced(const std::vector<T>& mine, ga::reduce_op op) {
  auto values = ga::to_device(mine);
  world->all_reduce(values, op);
  return values.to_host();
}

TEST_CASE("the transport is the one that GPUARRAY_EXPECT_TRANSPORT names, or else MPI") {
  const char* expected = std::getenv("GPUARRAY_EXPECT_TRANSPORT");
  const bool on_gpu = std::string(ga::backend_name()) == "cuda";
  if (expected == nullptr && on_gpu) {
    MESSAGE("skipped: on a GPU the transport depends on the machine; it is ",
            std::string(world->transport()));
  } else {
    CHECK(std::string(world->transport()) == (expected != nullptr ? expected : "mpi"));
  }
}

TEST_CASE("all_reduce gives the sum, minimum and maximum, whole or in chunks") {
  const int n = world->size();
  for (const std::int64_t limit : {std::int64_t{1} << 31, std::int64_t{64}}) {
    const support::piece_limit_scope lowered(limit);
    const std::vector<int> mine = sequence(1000 * world->rank());
    CHECK(reduced(mine, ga::reduce_op::sum) == sequence(1000 * n * (n - 1) / 2, n));
    CHECK(reduced(mine, ga::reduce_op::min) == sequence(0));
    CHECK(reduced(mine, ga::reduce_op::max) == sequence(1000 * (n - 1)));
  }
}

TEST_CASE("all_reduce of a strided view leaves the rest alone") {
  auto a = numbers_of(world->rank());
  world->all_reduce(a(_, slice(_, _, -3)), ga::reduce_op::min);
  auto expected = sequence(1000 * world->rank());
  for (int i = 2; i < 300; i += 3) expected[i] = i;
  CHECK(a.to_host() == expected);
}

TEST_CASE("all_reduce takes the types that MPI or NCCL lack") {
  const int n = world->size();
  const bool last = world->rank() == n - 1;
  CHECK(reduced<bool>({last, false}, ga::reduce_op::sum) == std::vector{true, false});
  CHECK(reduced<bool>({last, true}, ga::reduce_op::min) == std::vector{n == 1, true});
  CHECK(reduced<std::uint8_t>({200}, ga::reduce_op::sum)[0] == 200 * n % 256);
  CHECK(reduced<ga::half>({1.5}, ga::reduce_op::sum)[0] == 1.5 * n);
  CHECK(reduced<std::uint64_t>({last ? UINT64_MAX : 1}, ga::reduce_op::max)[0] == UINT64_MAX);
  CHECK(reduced<ga::complex64>({{1, -2}}, ga::reduce_op::sum)[0] == ga::complex64(n, -2 * n));
  CHECK_THROWS_AS(reduced<ga::complex64>({1}, ga::reduce_op::max), ga::value_error);
}

TEST_CASE("all_reduce orders negative numbers, and NaN wins") {
  const double rank = world->rank();
  const double last = world->size() - 1;
  const std::vector mine{-1 - rank, rank == last ? std::nan("") : rank, -HUGE_VAL};
  const auto lowest = reduced(mine, ga::reduce_op::min);
  const auto highest = reduced(mine, ga::reduce_op::max);
  CHECK(lowest[0] == -1 - last);
  CHECK(highest[0] == -1);
  CHECK(std::isnan(lowest[1]));
  CHECK(std::isnan(highest[1]));
  CHECK(highest[2] == -HUGE_VAL);
}

TEST_CASE("broadcast, all_gather and send_receive move every element, whole or in chunks") {
  for (const std::int64_t limit : {std::int64_t{1} << 31, std::int64_t{64}}) {
    const support::piece_limit_scope lowered(limit);
    const int root = world->size() - 1;
    auto a = numbers_of(world->rank());
    world->broadcast(a.T(), root);
    CHECK(a.to_host() == sequence(1000 * root));

    const auto all = world->all_gather(numbers_of(world->rank()) + 1);
    REQUIRE(all.shape() == ga::dims{world->size(), 20, 15});
    for (int rank = 0; rank <= root; ++rank)
      CHECK(all(rank).to_host() == sequence(1000 * rank + 1));

    a = numbers_of(world->rank());
    world->send_receive(a, next_rank(), a, previous_rank());
    CHECK(a.to_host() == sequence(1000 * previous_rank()));
  }
}

TEST_CASE("no chunk cuts an element of 16 bytes") {
  const support::piece_limit_scope lowered(72);
  const auto wide = [](int rank) { return (numbers_of(rank) * ga::complex128(1, -2)).eval(); };
  const auto all = world->all_gather(wide(world->rank()));
  for (int rank = 0; rank < world->size(); ++rank)
    CHECK(all(rank).to_host() == wide(rank).to_host());

  auto a = wide(world->rank());
  world->send_receive(a, next_rank(), a, previous_rank());
  CHECK(a.to_host() == wide(previous_rank()).to_host());
  world->broadcast(a, 0);
  CHECK(a.to_host() == wide(world->size() - 1).to_host());
}

TEST_CASE("send_receive moves columns along an open chain") {
  const bool first = world->rank() == 0;
  const bool last = world->rank() == world->size() - 1;
  auto a = numbers_of(world->rank());
  world->send_receive(a(_, -1), last ? ga::no_rank : next_rank(), a(_, 0),
                      first ? ga::no_rank : previous_rank());
  auto expected = sequence(1000 * world->rank());
  for (int i = 0; i < 300 && !first; i += 15) expected[i] = 1000 * previous_rank() + i + 14;
  CHECK(a.to_host() == expected);
}

TEST_CASE("empty arrays pass, and calls keep their order across streams") {
  auto none = ga::zeros<int>({0, 3});
  world->all_reduce(none);
  CHECK(world->all_gather(none).shape() == ga::dims{world->size(), 0, 3});

  auto a = ga::ones<int>(1 << 22);
  {
    const ga::stream other;
    const ga::stream_scope on(other);
    world->all_reduce(a);
  }
  a += 1;
  CHECK(a.to_host() == std::vector(1 << 22, world->size() + 1));
}

TEST_CASE("unchecked calls give the same result") {
  world->check_agreement(false);
  CHECK(reduced<int>({2}, ga::reduce_op::sum)[0] == 2 * world->size());
  world->check_agreement(true);
}

TEST_CASE("a rank that does not exist, or a call in a graph, throws") {
  auto a = ga::ones<int>(2);
  const std::string missing = "there is no rank 9 among " + std::to_string(world->size());
  CHECK_THROWS_WITH_AS(world->broadcast(a, 9), ("broadcast: " + missing).c_str(), ga::value_error);
  CHECK_THROWS_WITH_AS(world->send_receive(a, 9, a, ga::no_rank),
                       ("send_receive: " + missing).c_str(), ga::value_error);
  CHECK_THROWS_AS(ga::graph([&] { world->all_reduce(a); }), ga::value_error);
  CHECK_THROWS_AS(ga::communicator{MPI_COMM_NULL}, ga::value_error);
}

TEST_CASE("ranks that disagree all throw, and keep their values") {
  if (world->size() == 1) {
    MESSAGE("skipped: one rank cannot disagree");
    return;
  }
  const bool odd_one = world->rank() == 1;
  auto a = ga::ones<int>(odd_one ? 3 : 2);
  auto pair = a(slice(2));
  auto doubles = ga::ones<double>(2);
  CHECK_THROWS_WITH_AS(world->all_reduce(a),
                       "all_reduce: rank 0 has shape (2,) but rank 1 has (3,)", ga::shape_error);
  CHECK_THROWS_WITH_AS(odd_one ? world->all_reduce(doubles) : world->all_reduce(a),
                       "all_reduce: rank 0 has int32 but rank 1 has float64", ga::value_error);
  CHECK_THROWS_WITH_AS(odd_one ? world->broadcast(pair) : world->all_reduce(pair),
                       "communicator: rank 0 calls all_reduce(sum) but rank 1 calls broadcast()",
                       ga::value_error);
  CHECK_THROWS_WITH_AS(world->broadcast(pair, odd_one ? 1 : 0),
                       "broadcast: rank 0 names root 0 but rank 1 names 1", ga::value_error);
  CHECK_THROWS_AS(world->send_receive(a, next_rank(), a, previous_rank()), ga::shape_error);
  CHECK_THROWS_WITH_AS(
      world->send_receive(pair, next_rank(), pair, odd_one ? ga::no_rank : previous_rank()),
      "send_receive: rank 0 sends to rank 1, which does not receive from it", ga::value_error);
  CHECK(a.to_host() == std::vector(a.size(), 1));
}

TEST_CASE("a communicator over half of the ranks works beside the first") {
  const int device = ga::detail::backend::current_device();
  MPI_Comm ranks = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world->rank() % 2, -world->rank(), &ranks);
  ga::communicator half(ranks);
  MPI_Comm_free(&ranks);
  CHECK(ga::detail::backend::current_device() == device);
  auto a = ga::ones<int>(1);
  half.all_reduce(a);
  CHECK(a.item() == (world->size() + 1 - world->rank() % 2) / 2);
  CHECK(ga::communicator(MPI_COMM_WORLD, device).size() == world->size());
  CHECK_THROWS_AS(ga::communicator(MPI_COMM_WORLD, 999), ga::value_error);
}

TEST_CASE("among four imagined GPUs, a rank keeps the one that it was dealt or that it chose") {
  using ga::detail::mpi_group;
  const mpi_group all(MPI_COMM_WORLD, mpi_group::members::all);
  const mpi_group alone(MPI_COMM_SELF, mpi_group::members::all);
  const int dealt = all.rank() % 4;

  ga::detail::placement rank;
  CHECK(rank.choose(all, {}, 0, 4) == dealt);
  CHECK(rank.choose(alone, {}, dealt, 4) == dealt);
  std::thread([&] { CHECK(rank.choose(alone, {}, 0, 4) == dealt); }).join();
  CHECK(rank.choose(all, {}, 3, 4) == 3);
  CHECK(rank.choose(all, {}, 0, 4) == 0);

  const int reversed = (all.size() - 1 - all.rank()) % 4;
  CHECK(ga::detail::placement().choose(all, {}, reversed, 4) == reversed);
  CHECK(ga::detail::placement().choose(all, 0, 0, 4) == 0);
}

template <class Call>
bool is_refused(const Call& call, const std::string& reason) {
  try {
    call();
  } catch (const ga::value_error& error) {
    if (error.what() == reason) return true;
  }
  std::fprintf(stderr, "expected the error '%s'\n", reason.c_str());
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  const auto connect = [] { const ga::communicator another(MPI_COMM_WORLD); };
  if (!is_refused(connect, "communicator: call MPI_Init first")) return 1;
  int granted = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &granted);
  ga::detail::settings().poison = true;
  ga::communicator everyone(MPI_COMM_WORLD);
  world = &everyone;
  const int status = doctest::Context(argc, argv).run();
  MPI_Finalize();
  const bool refuses = is_refused(connect, "communicator: MPI_Finalize has been called") &&
                       is_refused([&] { everyone.broadcast(ga::ones<int>(1)); },
                                  "broadcast: MPI_Finalize has been called");
  return refuses ? status : 1;
}
