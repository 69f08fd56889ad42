# Other projects' libraries in an installation, and their licence notices.

# The other arguments are where distributions keep the notice, below share/.
function(shakedown_install_notice name component)
  string(TOUPPER "SHAKEDOWN_${name}_NOTICE" variable)
  list(TRANSFORM CMAKE_SYSTEM_PREFIX_PATH APPEND /share OUTPUT_VARIABLE shares)
  find_file(${variable} NAMES ${ARGN} PATHS ${shares} NO_DEFAULT_PATH DOC "The licence notice of ${name}")
  if(${variable})
    file(REAL_PATH "${${variable}}" notice)
    install(FILES "${notice}" DESTINATION share/doc/shakedown/notices RENAME ${name}.txt COMPONENT ${component})
  else()
    install(CODE "message(WARNING \"No licence notice of ${name} was found. Before you pass this on, set ${variable}\")"
      COMPONENT ${component})
  endif()
endfunction()

shakedown_install_notice(Lua shakedown doc/liblua5.4-dev/copyright licenses/lua/LICENSE licenses/lua-libs/mit.txt)
shakedown_install_notice(Jansson shakedown doc/libjansson-dev/copyright licenses/jansson/LICENSE)
shakedown_install_notice(libyaml shakedown doc/libyaml-dev/copyright licenses/libyaml/License licenses/libyaml/LICENSE)

# What could not be linked statically, under the name that the loader asks for. A .deb depends on these instead.
# Modules take the shared Jansson, even where programs do not.
set(runtimes "${SHAKEDOWN_LUA_LIBRARY}" "${SHAKEDOWN_YAML_LIBRARY}" ${JANSSON_LINK_LIBRARIES})
if(OpenMP_gomp_LIBRARY)
  list(APPEND runtimes "${OpenMP_gomp_LIBRARY}")
  shakedown_install_notice(libgomp runtime doc/libgomp1/copyright licenses/libgomp/COPYING.RUNTIME)
  shakedown_install_notice(GPL3 runtime common-licenses/GPL-3 licenses/libgcc/COPYING3)
elseif(OpenMP_omp_LIBRARY)
  list(APPEND runtimes "${OpenMP_omp_LIBRARY}")
  string(REGEX MATCH "^[0-9]+" llvm "${CMAKE_C_COMPILER_VERSION}")
  shakedown_install_notice(libomp runtime doc/libomp5-${llvm}/copyright licenses/libomp/LICENSE.TXT)
endif()
list(FILTER runtimes EXCLUDE REGEX "\\.a$")
foreach(library IN LISTS runtimes)
  file(REAL_PATH "${library}" library)
  execute_process(COMMAND "${CMAKE_OBJDUMP}" -p "${library}" OUTPUT_VARIABLE headers)
  if(headers MATCHES "SONAME +([^\n]+)")
    install(FILES "${library}" DESTINATION lib/shakedown/runtime RENAME "${CMAKE_MATCH_1}" COMPONENT runtime)
  endif()
endforeach()
