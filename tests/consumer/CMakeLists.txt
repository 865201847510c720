# A project outside shadefit's own, which tests/python/test_build.py builds.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)
find_package(shadefit REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE shadefit::shadefit)
