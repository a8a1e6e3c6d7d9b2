#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <gpuarray/backend/solvers.hpp>
#include <gpuarray/ops/linalg/failures.hpp>
#include <gpuarray/ops/linalg/stacks.hpp>
#include <gpuarray/runtime/library_call.hpp>

// The two ways to run a solver: a task of our own for small matrices, and the back end's library.
namespace GPUARRAY_NAMESPACE::detail::solvers {

/// Runs `task` `tasks` times. Returns false instead if the library suits the flat stack `a` better.
template <class Task>
bool try_teams(const char* name, const region& a, std::int64_t tasks, const use_list& uses,
               const Task& task) {
  const std::int64_t side = max_of(a.shape[1], a.shape[2]);
  if (side > settings().small_matrix_limit || !backend::suits_teams(task, a.shape[0], side)) {
    return false;
  }
  operation work(name, a.shape, uses);
  backend::run_teams(work.launch(), tasks, task);
  return true;
}

using solver_call = callback<void(backend::solver&, backend::workspace, int*)>;

/// Calls `run(solver, workspace, info)` for a dry run and a real one, and waits. It gives the first
/// matrix of the flat stack `a` for which the library reports a failure.
inline std::optional<std::int64_t> run_solver(const char* name, const region& a, use_list uses,
                                              solver_call run) {
  const auto solver = lend_plan<backend::solver>(name, 0);
  std::vector<int> statuses(a.shape[0]);
  const region info = allocate(name, a.shape[0], sizeof(int));
  zero_fresh(info);
  uses.push_back(as_scratch(info));

  const backend::queue on = active_stream().queue();
  solver->begin(name, on);
  std::int64_t bytes = 0;
  run(*solver, backend::workspace::dry_run(on, bytes), first_element<int>(info));
  const region workspace = library_workspace(bytes);
  try {
    run_library(name, a.shape, uses, workspace, [&](operation& work, std::byte* room) {
      run(*solver, backend::workspace(work.launch(), room), first_element<int>(info));
    });
    download(name, statuses.data(), info);
  } catch (...) {
    // The next borrower of the solver must find it idle.
    ignoring_errors([&] { backend::synchronize(on.stream); });
    throw;
  }
  for (std::int64_t k = 0; k < a.shape[0]; ++k) {
    if (statuses[k] > 0) return k;
    if (statuses[k] < 0) {
      throw device_error(message(name, ": the library refused its argument ", -statuses[k]),
                         statuses[k]);
    }
  }
  return std::nullopt;
}

}  // namespace GPUARRAY_NAMESPACE::detail::solvers
