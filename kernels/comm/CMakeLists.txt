set(bandwidth_sources bandwidth/main.c bandwidth/patterns.c bandwidth/report.c bandwidth/sweep.c)
shakedown_device_driver(bandwidth ${bandwidth_sources} bandwidth/alone.c)

if(SHAKEDOWN_MPIEXEC)
  add_library(shakedown-mpi OBJECT mpi_support.c)
  target_include_directories(shakedown-mpi PUBLIC .)
  target_link_libraries(shakedown-mpi PUBLIC shakedown-kernels MPI::MPI_C)
  target_link_options(shakedown-mpi INTERFACE LINKER:--export-dynamic)

  add_executable(shakedown-bandwidth-mpi ${bandwidth_sources} bandwidth/mpi.c)
  target_link_libraries(shakedown-bandwidth-mpi PRIVATE shakedown-mpi)

  file(GLOB collective_sources CONFIGURE_DEPENDS collectives/*.c)
  add_executable(shakedown-collectives ${collective_sources})
  target_link_libraries(shakedown-collectives PRIVATE shakedown-mpi)

  include(CheckSymbolExists)
  set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_C)
  set(CMAKE_REQUIRED_QUIET ON)
  check_symbol_exists(MPI_Allreduce_init mpi.h SHAKEDOWN_HAS_PERSISTENT_COLLECTIVES)
  if(SHAKEDOWN_HAS_PERSISTENT_COLLECTIVES)
    target_compile_definitions(shakedown-collectives PRIVATE SD_HAS_PERSISTENT_COLLECTIVES)
  endif()
endif()
