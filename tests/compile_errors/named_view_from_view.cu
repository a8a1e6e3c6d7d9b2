// error: use_assign_to_write_or_rebind_to_repoint
#include <gpuarray/core.hpp>

namespace ga = gpuarray;

void misuse(ga::device_view<float>& a, const ga::device_view<float>& b) { a = b; }
