# Copy this folder to start your own traversal; docs/traversals.md is the guide.
cmake_minimum_required(VERSION 3.28)
project(my_traversal LANGUAGES CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(edgemill REQUIRED)

# For `edgemill run ./cheapest.so GRAPH`.
add_library(cheapest MODULE cheapest.cc)
set_target_properties(cheapest PROPERTIES PREFIX "")
target_link_libraries(cheapest PRIVATE edgemill::edgemill)

# A program of its own.
add_executable(degrees degrees.cc)
target_link_libraries(degrees PRIVATE edgemill::edgemill)
