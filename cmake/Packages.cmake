# `cpack` makes a relocatable archive and, where dpkg is, a .deb.
set(CPACK_PACKAGE_CONTACT Shakedown CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_NAME shakedown)
set(CPACK_PACKAGE_VENDOR Shakedown)
set(CPACK_PACKAGE_DESCRIPTION "Expands suites into CTest entries, each of which leaves one JSON result.")
set(CPACK_PACKAGE_FILE_NAME "shakedown-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_GENERATOR TGZ)
find_program(shlibdeps dpkg-shlibdeps NO_CACHE)
find_program(file_types file NO_CACHE) # CPack picks the programs with it
if(shlibdeps AND file_types)
  list(APPEND CPACK_GENERATOR DEB)
endif()

# One .deb, without the component `runtime`. The archive knows no components, and takes everything.
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL shakedown)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "cmake (>= 3.25)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS make)
if(MPIEXEC_EXECUTABLE MATCHES "\\.mpich$")
  string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", mpich")
endif()
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_LIST_DIR}/debian/prerm")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

include(CPack)
file(REMOVE "${CPACK_SOURCE_OUTPUT_CONFIG_FILE}") # `package_source` would pack the build folders too
