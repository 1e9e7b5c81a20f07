# Real ranks on this machine.
if(NOT TARGET samebits_mpi OR NOT MPIEXEC_EXECUTABLE)
  samebits_test(mpi_cpu "cpu;mpi" sh -c "echo skipped: no MPI was found && exit 77")
  return()
endif()

# The link's own sources, so that they can cut short messages as they do those past 2^31 bytes.
add_executable(mpi_ranks main.c link_tests.c ${group_cases} ${samebits_mpi_sources})
target_compile_definitions(mpi_ranks PRIVATE OVER_MPI LONGEST_MPI_MESSAGE=1000)
target_link_libraries(mpi_ranks PRIVATE test_support MPI::MPI_C)

function(mpi_test name labels ranks)
  samebits_test(${name} "${labels};mpi" sh ${PROJECT_SOURCE_DIR}/tools/on_ranks.sh ${ranks} ${ARGN})
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT MPIEXEC=${MPIEXEC_EXECUTABLE})
  # Ranks that wait give way to any other test, and would hardly run beside one.
  set_tests_properties(${name} PROPERTIES PROCESSORS ${ranks})
endfunction()

foreach(ranks 1 2 3 4 7)
  mpi_test(mpi_cpu_${ranks} cpu ${ranks} $<TARGET_FILE:mpi_ranks> cpu 6)
endforeach()
foreach(ranks 2 3)
  mpi_test(mpi_cuda_${ranks} gpu ${ranks} $<TARGET_FILE:mpi_ranks> cuda 8)
endforeach()
mpi_test(big_mpi_emu32 big 3 $<TARGET_FILE:mpi_ranks> emu32 8)

if(SAMEBITS_EXAMPLES)
  foreach(ranks 1 3)
    mpi_test(mpi_example_${ranks} cpu ${ranks} $<TARGET_FILE:mpi_sum>)
    set_tests_properties(mpi_example_${ranks} PROPERTIES PASS_REGULAR_EXPRESSION "samebits: +12.0901499\n")
  endforeach()
endif()
