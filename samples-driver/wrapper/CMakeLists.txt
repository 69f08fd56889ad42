# Configures one sample, then overrides what its manifest chose. Without a sample it only detects the compilers.
#   SHAKEDOWN_TREE, SHAKEDOWN_SAMPLE  the staged tree, and the sample's path under its Samples/
#   SHAKEDOWN_SMS                     the architectures, apart by spaces
#   SHAKEDOWN_ARCHITECTURE_FLAGS      for commands that a manifest spells out itself
#   SHAKEDOWN_LAUNCHER                optional: a program that rewrites the compiler's arguments
cmake_minimum_required(VERSION 3.25)

string(REPLACE " " ";" shakedown_sms "${SHAKEDOWN_SMS}")
set(shakedown_numeric FALSE)
if(SHAKEDOWN_SMS MATCHES "^([0-9]+a? ?)+$") # CMake refuses other names here, though not on a target
  set(shakedown_numeric TRUE)
  set(CMAKE_CUDA_ARCHITECTURES ${shakedown_sms})
endif()
project(shakedown_wrapper LANGUAGES C CXX CUDA)
if(NOT SHAKEDOWN_SAMPLE)
  return()
endif()

if(SHAKEDOWN_LAUNCHER)
  set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE "\"${SHAKEDOWN_LAUNCHER}\"")
  set_property(GLOBAL PROPERTY RULE_LAUNCH_LINK "\"${SHAKEDOWN_LAUNCHER}\"")
endif()

set(shakedown_source "${SHAKEDOWN_TREE}/Samples/${SHAKEDOWN_SAMPLE}")
set(GENCODE_FLAGS ${SHAKEDOWN_ARCHITECTURE_FLAGS})
file(STRINGS "${shakedown_source}/CMakeLists.txt" shakedown_ptx REGEX " -ptx ")
if(shakedown_ptx AND GENCODE_FLAGS) # a PTX file is for one architecture
  list(LENGTH GENCODE_FLAGS shakedown_flags)
  list(LENGTH shakedown_sms shakedown_count)
  math(EXPR shakedown_flags "${shakedown_flags} / ${shakedown_count}")
  list(SUBLIST GENCODE_FLAGS 0 ${shakedown_flags} GENCODE_FLAGS)
endif()

# As deep as its source, since samples look for ../../../Common/data.
add_subdirectory("${shakedown_source}" "${SHAKEDOWN_SAMPLE}")

function(shakedown_override directory)
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES ${shakedown_sms})
    if(CMAKE_CUDA_COMPILER_ID STREQUAL "Clang" AND NOT shakedown_numeric) # CMake would call NVIDIA's nvlink
      set_property(TARGET ${target} PROPERTY CUDA_SEPARABLE_COMPILATION OFF)
    endif()
    get_property(type TARGET ${target} PROPERTY TYPE)
    if(type STREQUAL "EXECUTABLE")
      set_property(GLOBAL APPEND_STRING PROPERTY shakedown_executables "$<TARGET_FILE:${target}>\n")
    endif()
  endforeach()
  get_property(children DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    shakedown_override("${child}")
  endforeach()
endfunction()

shakedown_override("${CMAKE_CURRENT_SOURCE_DIR}")
get_property(shakedown_executables GLOBAL PROPERTY shakedown_executables)
file(GENERATE OUTPUT executables.txt CONTENT "${shakedown_executables}")
