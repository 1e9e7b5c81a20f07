if(NOT SAMEBITS_EXAMPLES)
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples examples)
endif()

add_executable(demo_with_mock_gpus mock_gpus.c)
target_link_libraries(demo_with_mock_gpus PRIVATE demo_objects)
target_link_options(demo_with_mock_gpus PRIVATE LINKER:--wrap=sb_open,--wrap=sb_download)

add_executable(demo_with_emulator $<TARGET_OBJECTS:demo_objects>)
target_link_libraries(demo_with_emulator PRIVATE emulated_samebits)

find_package(Python3 COMPONENTS Interpreter)
set(settings DEMO=$<TARGET_FILE:demo> MOCK_DEMO=$<TARGET_FILE:demo_with_mock_gpus>
             EMULATED_DEMO=$<TARGET_FILE:demo_with_emulator>)

function(demo_test name labels file)
  if(Python3_FOUND AND NOT CMAKE_CROSSCOMPILING)
    samebits_test(${name} "${labels}" ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${ARGN})
  else()
    samebits_test(${name} "${labels}" sh -c "echo skipped: it needs Python and a native build && exit 77")
  endif()
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT ${settings})
endfunction()

demo_test(demo_results demo test_results.py Results)
demo_test(demo_files demo test_files.py)
demo_test(sampling_emu32 "emulator;long" test_results.py Emulated)
