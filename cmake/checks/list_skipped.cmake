# Names the test cases of `suite` that doctest::skip leaves out, which ctest cannot see.
cmake_minimum_required(VERSION 3.25)

execute_process(COMMAND "${suite}" --list-test-cases OUTPUT_VARIABLE active ERROR_QUIET)
execute_process(COMMAND "${suite}" --list-test-cases --no-skip OUTPUT_VARIABLE all ERROR_QUIET)
string(REGEX REPLACE "\\[doctest\\][^\n]*" "" all "${all}")

while(all MATCHES "([^\n]+)(.*)")
  set(name "${CMAKE_MATCH_1}")
  set(all "${CMAKE_MATCH_2}")
  string(FIND "${active}" "\n${name}\n" position)
  if(position EQUAL -1)
    message(STATUS "Skipped test case: ${name}")
  endif()
endwhile()
