#include <cstdint>
#include <string>

#include <gpuarray/sparse.hpp>

#include "support/allocation_failure.hpp"
#include "support/files.hpp"
#include "support/sparse.hpp"
#include "support/with_file.hpp"

using namespace support;
namespace sparse = ga::sparse;

namespace {

template <class T = double>
sparse::csr_matrix<T> matrix_in(const std::string& rest) {
  return sparse::load_matrix_market<T>(scratch_file("%%MatrixMarket " + rest).path);
}

template <class T = double>
verdict is_refused(const std::string& rest, std::initializer_list<const char*> phrases) {
  return throws<ga::io_error>([&] { return matrix_in<T>(rest); }, phrases);
}

}  // namespace

TEST_CASE("Matrix Market in all its kinds") {
  const auto dense = [](const std::string& rest) { return matrix_in(rest).to_dense(); };
  const auto symmetric =
      matrix_in("matrix coordinate real symmetric\n2 2 3\n1 1 4\n2 1 1\n2 2 3\n");
  CHECK(symmetric.nnz() == 4);
  CHECK(holds(symmetric.to_dense(), {2, 2}, {4, 1, 1, 3}));
  CHECK(holds(dense("matrix coordinate integer skew-symmetric\n2 2 1\n2 1 5"), {2, 2},
              {0, -5, 5, 0}));
  CHECK(holds(dense("matrix coordinate pattern symmetric\n2 2 1\n1 2"), {2, 2}, {0, 1, 1, 0}));
  CHECK(
      holds(dense("matrix array real general\n2 3\n1\n2\n0\n4\n5\n6"), {2, 3}, {1, 0, 5, 2, 4, 6}));
  CHECK(holds(dense("matrix array real symmetric\n2 2\n4\n1\n3"), {2, 2}, {4, 1, 1, 3}));
  CHECK(holds(dense("matrix array real skew-symmetric\n3 3\n1\n2\n3"), {3, 3},
              {0, -1, -2, 1, 0, -3, 2, 3, 0}));
  CHECK(holds(dense("vector coordinate real general\n3 1\n2 7"), {3, 1}, {0, 7, 0}));
  CHECK(matrix_in("matrix array real general\n0 99999999999").shape() == ga::dims{0, 99999999999});
  CHECK(holds(dense("MATRIX Coordinate Double General\r\n% 2\" \"pipe\r\n\r\n 1\t2 3\r\n"
                    "1 2 +1.5D+00\r\n%\r\n1 1 -inf\r\n1 2 1\r\n\r\n"),
              {1, 2}, {-infinity, 2.5}));
  CHECK(holds(
      matrix_in<ga::complex64>("matrix array complex hermitian\n2 2\n1 0\n2 3\n4 0").to_dense(),
      {2, 2}, {1, {2, -3}, {2, 3}, 4}));
}

TEST_CASE("a bad Matrix Market file is refused with its line") {
  const std::string general = "matrix coordinate real general\n";
  CHECK(is_refused(general + "2 2 1\n3 1 1", {"line 3, column 1", "'3'", "1 to 2"}));
  CHECK(is_refused(general + "2 2 1\n1 0 1", {"line 3, column 2"}));
  CHECK(is_refused(general + "2 2 1\n1 1", {"line 3", "2 cells"}));
  CHECK(is_refused(general + "2 2 1\n1 1 1,5", {"line 3, column 3", "not a number"}));
  CHECK(is_refused(general + "2 2 1\n1 1 1\n2 2 1", {"line 4", "1 entries"}));
  CHECK(is_refused(general + "99999999999 9 99999999999999\n1 1 1\n", {"line 3", "truncated"}));
  CHECK(is_refused(general + "99999999999 99999999999 0", {"line 2, column 2"}));
  CHECK(is_refused(general + "% nothing", {"no size"}));
  CHECK(is_refused("matrix coordinate real upper\n", {"line 1, column 5", "hermitian"}));
  CHECK(is_refused("matrix array pattern general\n", {"values"}));
  CHECK(is_refused("matrix array complex general\n", {"complex", "float64"}));
  CHECK(is_refused("matrix array real symmetric\n2 3", {"not square"}));
  CHECK(is_refused("matrix coordinate real symmetric\n2 2 2\n2 1 1\n1 2 1", {"line 4", "both"}));
  CHECK(is_refused("matrix coordinate real skew-symmetric\n2 2 1\n1 1 1", {"diagonal"}));
  CHECK(is_refused<std::int8_t>("matrix array integer skew-symmetric\n2 2\n-128", {"int8"}));
  CHECK(is_refused<std::int8_t>(general + "1 1 1\n1 1 0.5", {"line 3", "int8"}));
  CHECK(throws<ga::io_error>(
      [] { return sparse::load_matrix_market<double>(scratch_file("1 1 1\n").path); },
      {"load_matrix_market", "%%MatrixMarket"}));
}

TEST_CASE("save_matrix_market round-trips") {
  const scratch_file file("old");
  sparse::save_matrix_market(file.path, sparse::diags<ga::complex64>({{0.1F, -2}}, {1}, {1, 3}));
  CHECK(content_of(file.path) ==
        "%%MatrixMarket matrix coordinate complex general\n1 3 1\n1 2 0.1 -2\n");
  const fs::path path = file.folder / (no_zlib ? "a.mtx" : "a.mtx.gz");
  for (const int64_t cols : {0, 40}) {
    const drawn_matrix<double> a(30, cols, 200);
    sparse::save_matrix_market(path, a.matrix / 7);
    CHECK(is_matrix(sparse::load_matrix_market<double>(path), {30, cols},
                    [&](int64_t i, int64_t j) { return static_cast<double>(a(i, j)) / 7; }));
  }
}

TEST_CASE("public sparse matrices (needs GPUARRAY_DATA)" * doctest::skip(no_data())) {
  const auto load = [](const char* name) {
    return sparse::load_matrix_market<double>(public_file("matrices") / name);
  };
  const auto mesh = load("jagmesh7.mtx");
  CHECK(mesh.shape() == ga::dims{1138, 1138});
  CHECK(mesh.nnz() == 7450);
  const auto plant = load("west0067.mtx");
  CHECK(plant.nnz() == 294);
  CHECK(agrees(ga::sum(values_of(plant)).item(), 34.3087486, {1e-8}));
  const ga::device_array<double> b = ga::matmul(plant, constant<double>(67, 1));
  CHECK(holds_only(sparse::gmres(plant, b, {.rtol = 1e-12, .restart = 67}).x, {67}, 1, {1e-8}));
  const auto beam = load("LFAT5.mtx");
  CHECK(beam.nnz() == 46);
  CHECK(sparse::cg(beam, constant<double>(14, 1), {.rtol = 1e-10}).converged);
}

TEST_CASE("a failed allocation changes nothing in reading or writing Matrix Market") {
  for (const char* rest : {"matrix coordinate real symmetric\n2 2 2\n1 1 4\n2 1 1\n",
                           "matrix array real general\n2 2\n1\n0\n3\n4\n"}) {
    CAPTURE(rest);
    CHECK(fails_cleanly([&](operands& o) { o.keep(matrix_in(rest).to_dense()); }));
  }
  const drawn_matrix<double> a(5, 4, 9);
  CHECK(fails_cleanly<with_file>(
      [&](with_file& o) { sparse::save_matrix_market(o.file.path, a.matrix); }));
}
