# AddressSanitizer and UBSan in everything that the C compiler builds. scripts/sanitize.sh runs tests on it.
option(SHAKEDOWN_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
if(SHAKEDOWN_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -g1 -fno-omit-frame-pointer)
  add_link_options(${sanitizers})
  if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    # Beside the shared libasan, the shared libubsan ignores log_path. Modules use the program's copies.
    add_link_options(-static-libasan -static-libubsan -rdynamic)
  endif()
  add_executable(faulty-child EXCLUDE_FROM_ALL tests/fakes/faulty_child.c)
  set_target_properties(faulty-child PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
endif()
