#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <cstdint>

#include "library.hpp"

TEST_CASE("each library runs its kernels") {
  CHECK(first().sum(first().ones(1000000)) == 1000000);
  CHECK(second().sum(second().ones(1000000)) == 1000000);
}

TEST_CASE("two libraries share one count, and may destroy each other's arrays") {
  auto array = first().ones(1000);
  CHECK(second().in_use() == 4000);
  CHECK(second().sum(array) == 1000);
  second().destroy(array);
  CHECK(first().in_use() == 0);
}

TEST_CASE("two libraries share one limit") {
  first().set_memory_limit(100);
  CHECK_THROWS_AS(second().ones(1000), gpuarray::out_of_memory);
  second().set_memory_limit(INT64_MAX);
  CHECK(first().ones(1000).size() == 1000);
}
