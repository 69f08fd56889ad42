# The three libraries that the harness needs.
find_package(PkgConfig REQUIRED)
pkg_search_module(LUA IMPORTED_TARGET lua5.4 lua-5.4 lua54 lua>=5.4)
pkg_check_modules(JANSSON IMPORTED_TARGET jansson>=2.14)
pkg_check_modules(YAML IMPORTED_TARGET yaml-0.1)
if(NOT LUA_FOUND OR NOT JANSSON_FOUND OR NOT YAML_FOUND)
  message(FATAL_ERROR "Shakedown needs Lua 5.4, Jansson 2.14 and libyaml. On Debian and Ubuntu:\n"
    "  sudo apt-get install liblua5.4-dev libjansson-dev libyaml-dev")
endif()

# Statically if possible: a node need not have them, and loading them is a good part of what an entry costs.
set(SHAKEDOWN_COMMAND_LIBRARIES "")
foreach(package LUA YAML JANSSON)
  list(GET ${package}_LIBRARIES 0 name)
  find_library(SHAKEDOWN_${package}_LIBRARY NAMES lib${name}.a ${name} HINTS ${${package}_LIBRARY_DIRS} REQUIRED)
  list(APPEND SHAKEDOWN_COMMAND_LIBRARIES "${SHAKEDOWN_${package}_LIBRARY}")
endforeach()
list(APPEND SHAKEDOWN_COMMAND_LIBRARIES m ${CMAKE_DL_LIBS})
