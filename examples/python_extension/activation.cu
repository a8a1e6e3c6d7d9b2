// A Python module with one fused kernel. Arrays come and go with no copy:
//
//   y = torch.from_dlpack(activation.swish(x, beta=1.5))
#include <nanobind/nanobind.h>

#include "python_array.hpp"

namespace {

python_array::result swish(nb::handle array, float beta) {
  const ga::device_view<const float> x = python_array::view_of<const float>(array);
  return {(x * ga::sigmoid(beta * x)).eval()};
}

}  // namespace

NB_MODULE(activation, scope) {  // NOLINT
  python_array::bind_result(scope);
  scope.def("swish", swish, nb::arg("x"), nb::arg("beta") = 1.0F,
            "x * sigmoid(beta * x), for float32 of any shape and strides.");
  scope.attr("backend") = ga::backend_name();
}
