// Formulas with very many operands.
#include "formula_jobs.hpp"

namespace formula_jobs {
namespace {

JOB(stencil_125) { compare_stencil<5>(state); }

JOB(sum_of_64) {
  compare_elementwise<baseline::sum_of_64>(state, no_target, formulas::sum_of_64, size / 8);
}

JOB(d3q19) { compare_elementwise<baseline::d3q19>(state, no_target, formulas::d3q19, size / 4); }

}  // namespace
}  // namespace formula_jobs
