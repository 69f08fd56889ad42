# What the project's own tests need. They run under busted (./test.sh), and are never among the CTest entries.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

add_library(host MODULE)
target_link_libraries(host PRIVATE shakedown-host PkgConfig::YAML PkgConfig::JANSSON m ${CMAKE_DL_LIBS})
set_target_properties(host PROPERTIES PREFIX "")

add_library(cuda SHARED fakes/libcuda.c)
set_target_properties(cuda PROPERTIES SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/fake-gpus")

add_executable(idle-driver fakes/idle_driver.c)
target_link_libraries(idle-driver PRIVATE shakedown-library)

add_executable(faulty-stream ../kernels/hardware/stream.c fakes/stream_fault.c)
target_link_libraries(faulty-stream PRIVATE shakedown-library OpenMP::OpenMP_C)
target_link_options(faulty-stream PRIVATE LINKER:--wrap=posix_memalign,--wrap=sd_seconds)
