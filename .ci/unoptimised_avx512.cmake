# For a second compiler on a processor that cannot run these kernels: its warnings need no optimiser or sanitizer.
set_source_files_properties(src/cpu/kernels/avx512.c PROPERTIES COMPILE_FLAGS "-O0 -fno-sanitize=all")
