find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cc)
list(FILTER test_sources EXCLUDE REGEX /fuzz/hook/)
add_executable(edgemill_tests ${test_sources})
target_include_directories(edgemill_tests PRIVATE . ../src)
target_compile_definitions(edgemill_tests PRIVATE PROJECT_FOLDER="${PROJECT_SOURCE_DIR}")
# Tests take longer to compile than to run.
target_compile_options(edgemill_tests PRIVATE -O0)
target_link_libraries(edgemill_tests PRIVATE edgemill edgemill_dependencies GTest::gmock GTest::gtest_main)
target_precompile_headers(edgemill_tests PRIVATE ${heavy_headers} <gmock/gmock.h> <gtest/gtest.h>)
compile_in_units(edgemill_tests)
gtest_discover_tests(edgemill_tests DISCOVERY_MODE PRE_TEST)
add_subdirectory(cases)

# The examples are built as a user would by a case; this gives the linter their flags, and the hook's.
file(GLOB example_sources CONFIGURE_DEPENDS ../examples/*/*.cc)
add_library(examples OBJECT EXCLUDE_FROM_ALL ${example_sources} fuzz/hook/trace_pc.cc)
target_link_libraries(examples PRIVATE edgemill)
