# Passes when `command` refuses `source` briefly, with the text of its line `// error: <text>`.
cmake_minimum_required(VERSION 3.25)
set(most_errors 3)

file(READ "${source}" code)
if(NOT code MATCHES "^// error: ([^\n]+)")
  message(FATAL_ERROR "${source} must start with '// error: <text>'")
endif()
set(text "${CMAKE_MATCH_1}")

set(ENV{LC_ALL} C)
execute_process(COMMAND ${command} "${source}"
                RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
message("${output}")
string(REPLACE "${source}" "" output "${output}")  # Its name may hold the text too.
string(FIND "${output}" "${text}" position)
string(REGEX MATCHALL ": (fatal )?error[^ ]*:" errors "${output}")
list(LENGTH errors count)

if(NOT failed)
  message(FATAL_ERROR "It compiled.")
elseif(position EQUAL -1)
  message(FATAL_ERROR "The diagnostic lacks: ${text}")
elseif(count GREATER most_errors)
  message(FATAL_ERROR "The diagnostic has ${count} errors, more than ${most_errors}.")
endif()
