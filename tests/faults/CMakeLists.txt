# Memory, threads, drivers and disks that fail; and many users of one device at once.
add_executable(crowd crowd.c errand.c)
target_link_libraries(crowd PRIVATE test_support)
samebits_test(crowd_cpu "cpu;threads" crowd cpu for_a_moment)
samebits_test(crowd_emu32 "emulator;threads" crowd emu32 for_a_moment)
samebits_test(crowd_cuda gpu crowd cuda for_a_moment)
samebits_test(crowd_hip "gpu;amd" crowd hip for_a_minute in_two_processes)
foreach(target cpu emu32 cuda)
  samebits_test(big_crowd_${target} big crowd ${target} for_a_minute in_two_processes)
endforeach()

check_symbol_exists(__GLIBC__ stdlib.h SAMEBITS_GLIBC)
if(NOT SAMEBITS_GLIBC)
  samebits_test(faults_cpu cpu sh -c "echo skipped: it needs glibc && exit 77")
  return()
endif()

# A sanitizer calls these before it has started.
set_source_files_properties(heap.c points.c vendors.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
add_executable(faults cuda_stand_in.c disk.c errand.c heap.c in_turn.c main.c points.c rounds.c vendors.c
               ../suite/mapped.c ../suite/temporary_cache.c)
target_link_libraries(faults PRIVATE test_support)
foreach(function dlopen dlsym fsync getpid pthread_create renameat write)
  target_link_options(faults PRIVATE LINKER:--wrap=${function})
endforeach()
add_dependencies(faults stand_in_hip)

samebits_test(faults_operations_cpu cpu faults cpu in_each_operation)
samebits_test(faults_operations_emu32 emulator faults emu32 in_each_operation)
samebits_test(faults_cpu cpu faults cpu disk in_large_fills_and_sums in_a_first_scan in_the_search_for_nvrtc in_partials
              in_definitions)
samebits_test(faults_emu32 emulator faults emu32 disk in_large_fills_and_sums in_a_first_histogram in_a_first_gather
              in_partials in_packs)
foreach(target cpu emu32)
  samebits_test(big_faults_${target} big faults ${target} in_each_operation_with_a_map)
endforeach()
samebits_test(big_faults_hip64 big faults hip64)
samebits_test(faults_cuda gpu faults cuda in_each_operation in_large_fills_and_sums in_partials)
samebits_test(faults_hip "gpu;amd" faults hip in_each_operation in_large_fills_and_sums in_partials)
foreach(operation histogram gather)
  samebits_test(faults_cuda_first_${operation} gpu faults cuda in_a_first_${operation})
  samebits_test(faults_hip_first_${operation} "gpu;amd" faults hip in_a_first_${operation})
  set_tests_properties(faults_cuda_first_${operation} faults_hip_first_${operation} PROPERTIES COST 60)
endforeach()
