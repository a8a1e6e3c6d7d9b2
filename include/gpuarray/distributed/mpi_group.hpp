#pragma once

#include <mpi.h>

#include <string>
#include <type_traits>
#include <vector>

#include <gpuarray/support/errors.hpp>

namespace GPUARRAY_NAMESPACE::detail {

inline void check_mpi(int status, const char* attempt) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(status, text, &length);
  throw device_error(message(attempt, ": MPI: ", text), status);
}

/// Outside MPI's lifetime, any other call would abort the program.
inline void check_mpi_runs(const char* name) {
  int initialized = 0;
  int finalized = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  if (initialized == 0) throw value_error(message(name, ": call MPI_Init first"));
  if (finalized != 0) throw value_error(message(name, ": MPI_Finalize has been called"));
}

/// An MPI communicator of our own, whose messages cannot meet the user's and whose errors throw.
class mpi_group {
 public:
  enum class members : bool { all, on_this_node };

  mpi_group(MPI_Comm of, members which) {
    check_mpi(which == members::all
                  ? MPI_Comm_dup(of, &native_)
                  : MPI_Comm_split_type(of, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &native_),
              "communicator");
    MPI_Comm_set_errhandler(native_, MPI_ERRORS_RETURN);
    MPI_Comm_rank(native_, &rank_);
    MPI_Comm_size(native_, &size_);
  }
  mpi_group(const mpi_group&) = delete;
  mpi_group& operator=(const mpi_group&) = delete;

  /// A communicator in `main` usually outlives the call to MPI_Finalize.
  ~mpi_group() {
    int finalized = 0;
    MPI_Finalized(&finalized);
    if (finalized == 0) MPI_Comm_free(&native_);
  }

  [[nodiscard]] MPI_Comm native() const { return native_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  /// Every rank's `mine`, in the order of the ranks.
  template <class T>
  [[nodiscard]] std::vector<T> gather(const char* name, const T& mine) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all(size_);
    check_mpi(MPI_Allgather(&mine, sizeof(T), MPI_BYTE, all.data(), sizeof(T), MPI_BYTE, native_),
              name);
    return all;
  }

 private:
  MPI_Comm native_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace GPUARRAY_NAMESPACE::detail
