# A project with a suite and a driver of its own: cmake -B build -DCMAKE_PREFIX_PATH=/where/shakedown/is
cmake_minimum_required(VERSION 3.25)
project(Example LANGUAGES C)

find_package(Shakedown 0.1 REQUIRED)

add_executable(sum-driver sum.c)
target_link_libraries(sum-driver PRIVATE Shakedown::driver)

shakedown_add_suite(example.lua)
