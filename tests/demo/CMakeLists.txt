if(NOT SAMEBITS_EXAMPLES)
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples examples)
endif()

add_executable(demo_with_mock_gpus mock_gpus.c)
target_link_libraries(demo_with_mock_gpus PRIVATE demo_objects)
target_link_options(demo_with_mock_gpus PRIVATE LINKER:--wrap=sb_open,--wrap=sb_download)

add_executable(demo_exact_sum exact_sum_filter.c ${PROJECT_SOURCE_DIR}/examples/demo/exact_sum.c)
target_include_directories(demo_exact_sum PRIVATE ${PROJECT_SOURCE_DIR}/examples/demo)
target_link_libraries(demo_exact_sum PRIVATE m)

find_package(Python3 COMPONENTS Interpreter)
set(settings DEMO=$<TARGET_FILE:demo> MOCK_DEMO=$<TARGET_FILE:demo_with_mock_gpus>
             EXACT_SUM=$<TARGET_FILE:demo_exact_sum>)
foreach(part results files exact_sum)
  if(Python3_FOUND AND NOT CMAKE_CROSSCOMPILING)
    samebits_test(demo_${part} demo ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/test_${part}.py)
  else()
    samebits_test(demo_${part} demo sh -c "echo skipped: it needs Python and a native build && exit 77")
  endif()
  set_property(TEST demo_${part} APPEND PROPERTY ENVIRONMENT ${settings})
endforeach()
