add_subdirectory(samples-driver)

find_package(OpenMP COMPONENTS C)
if(OpenMP_C_FOUND)
  add_subdirectory(kernels)
else()
  message(STATUS "The C compiler has no OpenMP, so the benchmarks are left out and their entries will not run")
endif()
