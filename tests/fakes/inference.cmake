add_executable(inference-server fakes/inference_server.c)
target_link_libraries(inference-server PRIVATE shakedown-library)
