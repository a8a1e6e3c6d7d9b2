// Every release must read whole the files that earlier ones wrote.
#include <doctest/doctest.h>

#include <cstdint>
#include <string>
#include <vector>

#include <gpuarray/io/npz_reader.hpp>

#include "support/checks.hpp"
#include "support/files.hpp"

using namespace support;

namespace {

const ga::dims block{2, 3, 4};

fs::path released(const char* name) { return fs::path(GPUARRAY_RELEASED_FILES) / name; }

double quarter(int64_t i) { return static_cast<double>(i) / 4; }

void check_archive(const fs::path& path) {
  ga::npz_reader archive(path);
  const auto itself = [](int64_t i) { return i; };
  CHECK(archive.names().size() == 8);
  CHECK(follows(archive.load<std::int32_t>("int32"), block, itself));
  CHECK(follows(archive.load<std::uint8_t>("uint8"), block, itself));
  CHECK(follows(archive.load<std::int64_t>("int64"), block, itself));
  CHECK(follows(archive.load<ga::half>("half"), block, itself));
  CHECK(follows(archive.load<bool>("bool"), block, [](int64_t i) { return i % 3 == 0; }));
  CHECK(follows(archive.load<double>("double"), block, quarter));
  CHECK(holds(archive.load<double>("scalar"), {}, {276}));
  CHECK(holds(archive.load<double>("empty"), {0, 3}, {}));
}

}  // namespace

TEST_CASE("the .npy file and the stored archive of release 0.1 load") {
  CHECK(follows(ga::load<float>(released("7da50cd.npy")), block, quarter));
  check_archive(released("7da50cd.npz"));
}

TEST_CASE("the deflated archive of release 0.1 loads" * doctest::skip(no_zlib)) {
  check_archive(released("7da50cd-deflated.npz"));
}
