if(NOT TARGET gpuarray::distributed)
  add_test(NAME distributed COMMAND "${CMAKE_COMMAND}" -E echo "Skipped: no MPI was found")
  set_tests_properties(distributed PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
  return()
endif()

gpuarray_add_program(distributed_tests communicator.cu)
target_include_directories(distributed_tests PRIVATE ..)
target_link_libraries(distributed_tests PRIVATE gpuarray::distributed doctest::doctest)

# Lets Open MPI run as root, on fewer cores than ranks, and through shared memory alone.
set(one_machine OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMP_NUM_THREADS=1
                OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
                OMPI_MCA_btl=^tcp,openib OMPI_MCA_oob_tcp_if_include=lo)
foreach(ranks 1 2 3 4)
  foreach(program distributed_tests distributed_heat)
    add_test(NAME ${program}/${ranks}_ranks COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG}
             ${ranks} ${MPIEXEC_PREFLAGS} $<TARGET_FILE:${program}>)
    set_tests_properties(${program}/${ranks}_ranks PROPERTIES
      LABELS distributed ENVIRONMENT "${one_machine}" TIMEOUT 120 ${exclusive})
  endforeach()
endforeach()
