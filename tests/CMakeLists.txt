# What the project's own tests need. They run under busted (./test.sh), and are never among the CTest entries.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

add_library(host MODULE)
target_link_libraries(host PRIVATE shakedown-host PkgConfig::YAML PkgConfig::JANSSON m ${CMAKE_DL_LIBS})
set_target_properties(host PROPERTIES PREFIX "")

add_library(cuda SHARED fakes/libcuda.c)
set_target_properties(cuda PROPERTIES SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/fake-gpus")

add_executable(idle-driver fakes/idle_driver.c)
target_link_libraries(idle-driver PRIVATE shakedown-library)

add_executable(sum-driver ../example/sum.c)
target_link_libraries(sum-driver PRIVATE shakedown-library)

add_library(gpu-modules MODULE fakes/gpu_modules.c)
target_include_directories(gpu-modules PRIVATE ../kernels/device)
target_compile_definitions(gpu-modules PRIVATE CPU_MODULES="${PROJECT_BINARY_DIR}/lib/shakedown/cpu")
target_link_libraries(gpu-modules PRIVATE ${CMAKE_DL_LIBS})

add_executable(check-numbers check_numbers.c ../kernels/device/cpu/convert.c)
target_link_libraries(check-numbers PRIVATE shakedown-kernels)

if(TARGET shakedown-cpu-gemm)
  pkg_check_modules(OPENBLAS QUIET IMPORTED_TARGET openblas)
  add_executable(host-peers benchmarks/host_peers.c)
  target_compile_options(host-peers PRIVATE -O3 -march=native)
  target_link_libraries(host-peers PRIVATE PkgConfig::OPENBLAS OpenMP::OpenMP_C m)
endif()

if(SHAKEDOWN_MPIEXEC)
  add_executable(mpich-defect mpich_defect.c)
  target_link_libraries(mpich-defect PRIVATE MPI::MPI_C)
  add_library(mpi-faults MODULE fakes/mpi_faults.c)
  target_link_libraries(mpi-faults PRIVATE MPI::MPI_C)
endif()

add_library(nvidia-ml SHARED fakes/nvml.c check_nvml.c)
set_target_properties(nvidia-ml PROPERTIES SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/fake-gpus")

file(GLOB families CONFIGURE_DEPENDS fakes/*.cmake)
foreach(family IN LISTS families)
  include("${family}")
endforeach()
