# shakedown_add_suite(FILE…): makes the suites' entries tests of this project, beside its own. In a suite,
# a `driver` or a `command` may name an executable target. Results land in <build>/shakedown/results.
include_guard(GLOBAL)
cmake_policy(VERSION 3.25)

set(SHAKEDOWN_PLATFORM "" CACHE STRING "Run every case of the Shakedown suites on this platform")
set(SHAKEDOWN_SET "" CACHE STRING "KEY=VALUE overrides for the Shakedown suites")
option(SHAKEDOWN_STRICT "Count Shakedown's not_run entries and stale waivers as failures" OFF)

function(shakedown_add_suite first)
  get_property(started GLOBAL PROPERTY SHAKEDOWN_SUITES SET)
  if(NOT started)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL enable_testing)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _shakedown_generate)
  endif()
  foreach(file IN LISTS ARGV)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    set_property(GLOBAL APPEND PROPERTY SHAKEDOWN_SUITES "${file}")
  endforeach()
endfunction()

# A line of NAME=PATH for each executable target in this folder and below it.
function(_shakedown_programs folder out)
  set(lines "")
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "EXECUTABLE")
      string(APPEND lines "${target}=$<TARGET_FILE:${target}>\n")
    endif()
  endforeach()
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _shakedown_programs("${child}" more)
    string(APPEND lines "${more}")
  endforeach()
  set(${out} "${lines}" PARENT_SCOPE)
endfunction()

# Runs once, after the top folder, since all suites make one plan and any target may be a driver.
function(_shakedown_generate)
  get_property(suites GLOBAL PROPERTY SHAKEDOWN_SUITES)
  get_target_property(shakedown Shakedown::shakedown IMPORTED_LOCATION)
  set(folder "${CMAKE_BINARY_DIR}/shakedown")
  set(options "")
  if(SHAKEDOWN_PLATFORM)
    list(APPEND options "--platform=${SHAKEDOWN_PLATFORM}")
  endif()
  foreach(assignment IN LISTS SHAKEDOWN_SET)
    list(APPEND options "--set=${assignment}")
  endforeach()

  execute_process(COMMAND "${shakedown}" list ${options} -- ${suites} WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}"
    RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE errors ERROR_STRIP_TRAILING_WHITESPACE)
  if(NOT status EQUAL 0)
    string(REPLACE "\n" "\n " errors "${errors}") # CMake does not fold indented lines
    message(FATAL_ERROR " ${errors}")
  endif()

  if(SHAKEDOWN_STRICT)
    list(APPEND options --strict)
  endif()
  _shakedown_programs("${CMAKE_SOURCE_DIR}" programs)
  file(GENERATE OUTPUT "${folder}/programs-$<CONFIG>.txt" CONTENT "${programs}")
  add_custom_target(shakedown-entries ALL
    COMMAND "${shakedown}" generate ${options} "--programs=${folder}/programs-$<CONFIG>.txt"
      -- "${CMAKE_BINARY_DIR}" ${suites}
    WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}" VERBATIM)

  file(WRITE "${folder}/tests.cmake" [[
include("${CMAKE_CURRENT_LIST_DIR}/entries/CTestTestfile.cmake" OPTIONAL RESULT_VARIABLE shakedown_entries)
if(NOT shakedown_entries)
  add_test(shakedown-entries_NOT_BUILT shakedown-entries_NOT_BUILT)
endif()
]])
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${folder}/tests.cmake")

  # The project may have such a file of its own, and CTest reads the older name only without the newer.
  set(custom "${CMAKE_BINARY_DIR}/CTestCustom.cmake")
  if(NOT EXISTS "${custom}" AND EXISTS "${CMAKE_BINARY_DIR}/CTestCustom.ctest")
    set(custom "${CMAKE_BINARY_DIR}/CTestCustom.ctest")
  endif()
  file(TOUCH "${custom}")
  file(STRINGS "${custom}" closes REGEX "/shakedown/entries/close\\.cmake")
  if(NOT closes)
    file(APPEND "${custom}" "\ninclude(\"\${CMAKE_CURRENT_LIST_DIR}/shakedown/entries/close.cmake\" OPTIONAL)\n")
  endif()
endfunction()
