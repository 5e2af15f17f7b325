# For find_package(edgemill). A program that reads a Table also needs find_package(Arrow).
include(${CMAKE_CURRENT_LIST_DIR}/edgemill-targets.cmake)
