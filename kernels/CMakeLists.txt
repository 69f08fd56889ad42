add_subdirectory(device)

find_package(Threads REQUIRED)
file(GLOB shared_sources CONFIGURE_DEPENDS device/*.c device/infinicore/*.c common/*.c */parts/*.c)
add_library(shakedown-kernels STATIC ${shared_sources})
target_include_directories(shakedown-kernels PUBLIC device common comm/parts)
target_link_libraries(shakedown-kernels PUBLIC shakedown-library OpenMP::OpenMP_C Threads::Threads ${CMAKE_DL_LIBS})

# A driver knows no vendor: it is one program, which loads the back end that it is called by.
function(shakedown_device_driver name)
  add_executable(shakedown-${name}-cpu ${ARGN})
  target_link_libraries(shakedown-${name}-cpu PRIVATE shakedown-kernels)
  foreach(backend cuda hip infinicore)
    add_custom_command(TARGET shakedown-${name}-cpu POST_BUILD
      COMMAND "${CMAKE_COMMAND}" -E create_symlink shakedown-${name}-cpu
        "${PROJECT_BINARY_DIR}/bin/shakedown-${name}-${backend}"
      VERBATIM)
  endforeach()
endfunction()

file(GLOB driver_sources CONFIGURE_DEPENDS hardware/*.c operator/native.c)
foreach(source IN LISTS driver_sources)
  cmake_path(GET source STEM name)
  shakedown_device_driver(${name} "${source}")
endforeach()

# One program for every platform, since it is always on InfiniCore's back end, which its name ends in.
add_executable(shakedown-infinicore operator/infinicore.c)
target_link_libraries(shakedown-infinicore PRIVATE shakedown-kernels)

file(GLOB families CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt)
list(TRANSFORM families REPLACE "/.*" "")
list(REMOVE_ITEM families device)
foreach(family IN LISTS families)
  add_subdirectory(${family})
endforeach()

# These need no back end: they ask NVML, or run another project's tool.
file(GLOB node_sources CONFIGURE_DEPENDS node/*.c)
foreach(source IN LISTS node_sources)
  cmake_path(GET source STEM name)
  add_executable(shakedown-${name} "${source}")
  target_link_libraries(shakedown-${name} PRIVATE shakedown-kernels)
endforeach()
configure_file(node/ddp.py "${SHAKEDOWN_SHARE}/ddp.py" COPYONLY)
