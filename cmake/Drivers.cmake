# Each kernels/<family>/<name>.c is the driver bin/shakedown-<name>-cpu.
find_package(OpenMP COMPONENTS C)
if(OpenMP_C_FOUND)
  file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/*/*.c)
  foreach(source IN LISTS kernel_sources)
    cmake_path(GET source STEM name)
    add_executable(shakedown-${name}-cpu "${source}")
    target_link_libraries(shakedown-${name}-cpu PRIVATE shakedown-library OpenMP::OpenMP_C)
  endforeach()
else()
  message(STATUS "The C compiler has no OpenMP, so the cpu drivers are left out and their entries will not run")
endif()

add_subdirectory(samples-driver)
