# A project of its own, which runs on the GPU with no CUDA language: docs/jit.md has the commands.
cmake_minimum_required(VERSION 3.25)
project(option_prices LANGUAGES CXX)

find_package(gpuarray 0.2 REQUIRED)

add_executable(option_prices option_prices.cpp)
target_link_libraries(option_prices PRIVATE gpuarray::jit)
