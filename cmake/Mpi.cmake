# MPI is optional. FindMPI's variables choose one; without them, it is the one on the PATH.
if(MPI_C_COMPILER AND NOT MPIEXEC_EXECUTABLE)
  # FindMPI would pair this compiler with whichever launcher is on the PATH.
  find_program(compiler NAMES "${MPI_C_COMPILER}" NO_CACHE)
  string(REGEX REPLACE "mpicc([^/]*)$" "mpiexec\\1" launcher "${compiler}")
  if(EXISTS "${launcher}" AND NOT launcher STREQUAL compiler)
    set(MPIEXEC_EXECUTABLE "${launcher}" CACHE FILEPATH "The MPI launcher")
  endif()
elseif(NOT (MPIEXEC_EXECUTABLE OR MPI_HOME OR DEFINED ENV{MPI_HOME} OR DEFINED MPI_EXECUTABLE_SUFFIX))
  # Debian's plain mpiexec is Open MPI's as soon as both are installed.
  find_program(launcher mpiexec NO_CACHE)
  if(EXISTS "${launcher}.mpich")
    set(MPI_EXECUTABLE_SUFFIX .mpich)
  endif()
endif()

find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND AND MPIEXEC_EXECUTABLE)
  set(SHAKEDOWN_MPIEXEC "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_PREFLAGS} ${MPIEXEC_NUMPROC_FLAG})
  message(STATUS "MPI: ${MPIEXEC_EXECUTABLE}")
else()
  message(STATUS "No MPI was found, so its entries will not run")
endif()
