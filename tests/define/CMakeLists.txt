# Users' definitions as such, the library's exp and log, and the examples and the manual of maps.
add_executable(definitions accuracy.c devices.c examples.c main.c manual.c registry.c)
target_link_libraries(definitions PRIVATE test_support)
samebits_test(define_cpu cpu definitions cpu accuracy examples manual registry)
samebits_test(define_threads "cpu;threads" definitions cpu racing_threads_agree)
samebits_test(define_emu32 emulator definitions emu32 devices examples manual)
samebits_test(define_cuda gpu definitions cuda devices examples manual)
samebits_test(define_nvrtc toolchain definitions cpu nvrtc)
samebits_test(define_hiprtc toolchain definitions cpu hiprtc)

# Users' compilers, with users' flags. This target is only for the linter.
add_library(define_digest OBJECT EXCLUDE_FROM_ALL digest.c)
target_include_directories(define_digest PRIVATE ${PROJECT_SOURCE_DIR}/include)
foreach(compiler gcc clang)
  if(CMAKE_CROSSCOMPILING OR CMAKE_C_FLAGS MATCHES "-fsanitize")
    samebits_test(define_${compiler} define sh -c "echo skipped: a plain native build runs this && exit 77")
  else()
    samebits_test(define_${compiler} define sh ${CMAKE_CURRENT_SOURCE_DIR}/compilers.sh ${compiler} ${PROJECT_SOURCE_DIR}
                  ${CMAKE_CURRENT_BINARY_DIR}/${compiler})
  endif()
endforeach()
