// error: cannot_write_to_an_expression_call_eval_first
#include <gpuarray/core.hpp>

namespace ga = gpuarray;

void misuse(ga::device_array<float>& a) { a + a = a; }
