cmake_minimum_required(VERSION 3.28)
project(crawl LANGUAGES CXX)

find_package(edgemill REQUIRED)

add_executable(add_pages add_pages.cc)
target_link_libraries(add_pages PRIVATE edgemill::edgemill)
