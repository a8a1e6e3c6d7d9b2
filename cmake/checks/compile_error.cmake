# Passes when `command` refuses `source` briefly, with the text of its line `// error: <text>`.
# A line `// flags: <flags>` adds to the command, and `// first` wants the text early in the first
# error.
cmake_minimum_required(VERSION 3.25)
set(most_errors 3)
set(latest_column 160)

file(READ "${source}" code)
if(NOT code MATCHES "^// error: ([^\n]+)")
  message(FATAL_ERROR "${source} must start with '// error: <text>'")
endif()
set(text "${CMAKE_MATCH_1}")

if(code MATCHES "\n// flags: ([^\n]+)")
  separate_arguments(flags UNIX_COMMAND "${CMAKE_MATCH_1}")
  if(flags MATCHES "-std=")  # nvcc takes only one.
    list(FILTER command EXCLUDE REGEX "^-std=")
  endif()
  list(APPEND command ${flags})
endif()

set(ENV{LC_ALL} C)
execute_process(COMMAND ${command} "${source}"
                RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
message("${output}")
string(REPLACE "${source}" "" output "${output}")  # Its name may hold the text too.
string(FIND "${output}" "${text}" position)
string(REGEX MATCHALL ": (fatal )?error[^ ]*:" errors "${output}")
list(LENGTH errors count)
string(REGEX MATCH ": (fatal )?error[^ ]*:[^\n]*" first_error "${output}")
string(FIND "${first_error}" "${text}" column)

if(NOT failed)
  message(FATAL_ERROR "It compiled.")
elseif(position EQUAL -1)
  message(FATAL_ERROR "The diagnostic lacks: ${text}")
elseif(code MATCHES "\n// first\n" AND (column EQUAL -1 OR column GREATER latest_column))
  message(FATAL_ERROR "The first error does not start with the advice.")
elseif(count GREATER most_errors)
  message(FATAL_ERROR "The diagnostic has ${count} errors, more than ${most_errors}.")
endif()
