# samebits/device.h. Its kernels are compiled as the tests run, so the build needs neither C++ nor CUDA.
find_program(SAMEBITS_CXX NAMES c++ g++ clang++)
find_program(SAMEBITS_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
add_executable(device_header compilers.c main.c routines.c)
target_link_libraries(device_header PRIVATE test_support)
target_compile_definitions(device_header PRIVATE SAMEBITS_CXX="${SAMEBITS_CXX}" SAMEBITS_NVCC="${SAMEBITS_NVCC}"
  STATIC_LIBRARY="$<TARGET_FILE:samebits_static>")
add_dependencies(device_header samebits_static)

samebits_test(device_emu32 emulator device_header emu32 emulated)
samebits_test(device_emu64 "emulator;long" device_header emu64 emulated)
samebits_test(device_cuda_nvcc gpu device_header cuda from_nvcc)
samebits_test(device_cuda_nvrtc gpu device_header cuda from_nvrtc)
samebits_test(device_cuda_example gpu device_header cuda example_runs)
samebits_test(device_nvcc toolchain device_header cpu example_builds)
samebits_test(device_nvrtc toolchain device_header cpu nvrtc_compiles)
samebits_test(device_hiprtc toolchain device_header cpu hiprtc_compiles)
samebits_test(device_macros cpu sh ${CMAKE_CURRENT_SOURCE_DIR}/macros.sh ${PROJECT_SOURCE_DIR}/include/samebits)
