# Passes when `example` succeeds and prints every line of the file `expected`. A first line such as
# `# arguments: $GPUARRAY_DATA/mnist "two words"` gives it those, or skips it if the variable is unset.
cmake_minimum_required(VERSION 3.25)

file(READ "${expected}" lines)
if(lines MATCHES "^# arguments: \\$([A-Z0-9_]+)([^\n]*)\n(.*)")
  set(lines "${CMAKE_MATCH_3}")
  if("$ENV{${CMAKE_MATCH_1}}" STREQUAL "")
    message(STATUS "Skipped: ${CMAKE_MATCH_1} is not set")
    return()
  endif()
  separate_arguments(arguments UNIX_COMMAND "\"$ENV{${CMAKE_MATCH_1}}\"${CMAKE_MATCH_2}")
endif()

execute_process(COMMAND "${example}" ${arguments}
                OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE COMMAND_ERROR_IS_FATAL ANY)

# Not a foreach: brackets and semicolons in the text would upset a CMake list.
while(lines MATCHES "([^\n]+)(.*)")
  set(line "${CMAKE_MATCH_1}")
  set(lines "${CMAKE_MATCH_2}")
  string(FIND "${output}" "${line}" position)
  if(position EQUAL -1)
    message(SEND_ERROR "The output lacks: ${line}")
  endif()
endwhile()
