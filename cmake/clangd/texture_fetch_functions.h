// clang 19 includes this header for CUDA, and CUDA 13 no longer has it.
