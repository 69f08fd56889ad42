# The library that drivers link, and the `shakedown` command.
file(GLOB library_sources CONFIGURE_DEPENDS harness/library/*.c)
file(GLOB host_sources CONFIGURE_DEPENDS harness/host/*.c)
file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
  generators/*.lua harness/*.lua ctest/*.lua ctest/*.in cmake/platforms/*.json)
list(FILTER embedded_files EXCLUDE REGEX "\\.d\\.lua$")
list(TRANSFORM embedded_files PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE embedded_paths)
set(embed_script "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake")
set(host_libraries PkgConfig::LUA PkgConfig::YAML PkgConfig::JANSSON m ${CMAKE_DL_LIBS})

add_library(shakedown-library STATIC ${library_sources})
target_include_directories(shakedown-library PUBLIC harness/library)
target_link_libraries(shakedown-library PUBLIC PkgConfig::JANSSON m)

add_custom_command(OUTPUT embedded.c
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DFILES=${embedded_files}" -DOUTPUT=embedded.c
    -P "${embed_script}"
  DEPENDS ${embedded_paths} "${embed_script}"
  VERBATIM)

set(primitive_sources ${host_sources})
list(FILTER primitive_sources EXCLUDE REGEX "/main\\.c$")
add_library(shakedown-host STATIC ${primitive_sources} embedded.c)
target_include_directories(shakedown-host PUBLIC harness/host)
target_link_libraries(shakedown-host PUBLIC shakedown-library ${host_libraries})

add_executable(shakedown harness/host/main.c)
target_link_libraries(shakedown PRIVATE shakedown-host)

# Bad input has to fail the configure, so the configure builds a copy of the command for itself.
function(shakedown_bootstrap program)
  file(GLOB headers harness/*/*.h)
  set(stamp "")
  foreach(file IN LISTS library_sources host_sources headers embedded_paths)
    file(SHA1 "${file}" hash)
    string(SHA1 stamp "${stamp}${file}${hash}")
  endforeach()
  if(EXISTS "${program}" AND stamp STREQUAL SHAKEDOWN_BOOTSTRAP_STAMP)
    return()
  endif()

  set(embedded "${PROJECT_BINARY_DIR}/CMakeFiles/embedded.c")
  execute_process(COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DFILES=${embedded_files}"
    "-DOUTPUT=${embedded}" -P "${embed_script}" COMMAND_ERROR_IS_FATAL ANY)
  try_compile(built SOURCES ${library_sources} ${host_sources} "${embedded}" NO_CACHE
    CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${PROJECT_SOURCE_DIR}/harness/library;${PROJECT_SOURCE_DIR}/harness/host"
    COMPILE_DEFINITIONS -D_GNU_SOURCE
    LINK_LIBRARIES ${host_libraries}
    COPY_FILE "${program}" OUTPUT_VARIABLE log)
  if(NOT built)
    message(FATAL_ERROR "The shakedown command does not compile:\n${log}")
  endif()
  set(SHAKEDOWN_BOOTSTRAP_STAMP "${stamp}" CACHE INTERNAL "")
endfunction()
