foreach(example cumsum in_pieces recurrence rms_norm softmax)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE samebits::samebits m)
endforeach()

add_library(demo_objects OBJECT demo/main.c demo/npy.c demo/sample.c)
target_link_libraries(demo_objects PUBLIC samebits::static m)
add_executable(demo)
target_link_libraries(demo PRIVATE demo_objects)

if(TARGET samebits::mpi)
  add_executable(mpi_sum mpi_sum.c)
  target_link_libraries(mpi_sum PRIVATE samebits::mpi)
endif()
