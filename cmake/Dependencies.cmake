# The three libraries that the harness needs.
find_package(PkgConfig REQUIRED)
pkg_search_module(LUA IMPORTED_TARGET lua5.4 lua-5.4 lua54 lua>=5.4)
pkg_check_modules(JANSSON IMPORTED_TARGET jansson>=2.12)
pkg_check_modules(YAML IMPORTED_TARGET yaml-0.1)
if(NOT LUA_FOUND OR NOT JANSSON_FOUND OR NOT YAML_FOUND)
  message(FATAL_ERROR "Shakedown needs Lua 5.4, Jansson and libyaml. On Debian and Ubuntu:\n"
    "  sudo apt-get install liblua5.4-dev libjansson-dev libyaml-dev")
endif()
