// Formulas that reuse their parts.
#include "formula_jobs.hpp"

namespace formula_jobs {
namespace {

JOB(black_scholes) {
  compare_elementwise<baseline::black_scholes>(state, 1.2, formulas::black_scholes);
}

JOB(newton_3) { compare_elementwise<baseline::newton<3>>(state, 1.1, formulas::newton<3>); }

JOB(newton_8) { compare_elementwise<baseline::newton<8>>(state, 2.0, formulas::newton<8>); }

JOB(lorenz_rk4) { compare_elementwise<baseline::lorenz>(state, 1.2, formulas::lorenz_rk4); }

JOB(lattice_boltzmann) {
  compare_elementwise<baseline::d2q9>(state, 1.25, formulas::lattice_boltzmann);
}

JOB(two_names) { compare_elementwise<baseline::two_names>(state, 1.35, formulas::two_names); }

/// On a GPU its target is the best peer, which the scoreboard holds it to.
JOB(stencil_27) { compare_stencil<3>(state); }

}  // namespace
}  // namespace formula_jobs
