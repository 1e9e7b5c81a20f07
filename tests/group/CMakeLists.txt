# These also run over MPI.
set(group_cases rows.c shares.c disputes.c)
list(TRANSFORM group_cases PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(group_cases ${group_cases} PARENT_SCOPE)

# As for the harness, which makes its cases.
if(CMAKE_C_FLAGS MATCHES "-fsanitize")
  set_source_files_properties(shares.c PROPERTIES COMPILE_OPTIONS "-fno-sanitize=all;-O2")
endif()

add_executable(group ${group_cases} failures.c main.c results.c sorts.c threads.c)
target_link_libraries(group PRIVATE test_support)
target_link_options(group PRIVATE LINKER:--wrap=malloc)

samebits_test(group_cpu "cpu;threads" group cpu results failures sorts merges)
foreach(set IN LISTS instruction_sets ITEMS wide)
  samebits_test(group_merges_${set} cpu group ${set} merges)
endforeach()
samebits_test(group_emu32 "emulator;long" group emu32 results failures)
samebits_test(big_group_cpu big group cpu big big_sorts)
samebits_test(big_group_emu32 big group emu32 big)
