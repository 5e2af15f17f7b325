cmake_minimum_required(VERSION 3.28)
project(edgemill VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(cmake/dependencies.cmake)

# Initialisers leave the other fields at their defaults on purpose, and GCC takes a moved std::map for unset.
add_compile_options(-Wall -Wextra -Wshadow -Werror -Wno-missing-field-initializers -Wno-maybe-uninitialized
  -fno-semantic-interposition)

# Every x86-64 processor since 2009 has these, and counting bits is slow without them.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options(-march=x86-64-v2)
endif()

include(cmake/units.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cc)
list(FILTER library_sources EXCLUDE REGEX "/src/(cli|extension|server)/")
add_library(edgemill SHARED ${library_sources})
target_include_directories(edgemill PUBLIC include PRIVATE src)
target_compile_definitions(edgemill PRIVATE EDGEMILL_VERSION="${PROJECT_VERSION}" SQLITE_CORE)
target_compile_features(edgemill PUBLIC cxx_std_20)
target_link_libraries(edgemill PRIVATE edgemill_dependencies)
# The linker of a program looks for our libraries too, and this one is not beside the others.
target_link_options(edgemill INTERFACE LINKER:-rpath-link,${dependency_folder}/mariadb)
target_precompile_headers(edgemill PRIVATE ${heavy_headers})
compile_in_units(edgemill)

option(TRACE_BLOCKS "Count the blocks of code that are reached, to guide the fuzzer")
if(TRACE_BLOCKS)
  target_compile_options(edgemill PRIVATE -fsanitize-coverage=trace-pc)
  target_sources(edgemill PRIVATE tests/fuzz/hook/trace_pc.cc)
endif()

include(cmake/page.cmake)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cc src/server/*.cc)
add_executable(edgemill_cli ${cli_sources})
set_target_properties(edgemill_cli PROPERTIES OUTPUT_NAME edgemill)
target_include_directories(edgemill_cli PRIVATE src)
compile_in_units(edgemill_cli)
target_link_libraries(edgemill_cli PRIVATE edgemill Arrow::arrow_shared CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
  ArrowCompute::arrow_compute_shared TBB::tbb ${crypto_library} ${edit_library} ${re2_library})

# Its own copy of the virtual tables must hide from the library's, which calls another SQLite.
add_library(edgemill_sqlite MODULE src/extension/extension.cc src/query/sqlite/virtual_table.cc)
set_target_properties(edgemill_sqlite PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden)
target_include_directories(edgemill_sqlite PRIVATE src)
target_link_libraries(edgemill_sqlite PRIVATE edgemill fmt::fmt ${re2_library})
# The library has threads that outlive a connection.
target_link_options(edgemill_sqlite PRIVATE LINKER:-z,nodelete)

include(cmake/package.cmake)

# python/ is a project of its own, for whichever Python builds the wheel. This gives the linter its flags.
find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module)
file(GLOB python_sources CONFIGURE_DEPENDS python/native/*.cc)
add_library(python_module OBJECT EXCLUDE_FROM_ALL ${python_sources})
target_include_directories(python_module PRIVATE src)
compile_in_units(python_module)
target_include_directories(python_module SYSTEM PRIVATE ${Python_SITELIB}/nanobind/include)
target_link_libraries(python_module PRIVATE edgemill Python::Module)

add_library(user_pagerank MODULE bench/user_pagerank.cc)
set_target_properties(user_pagerank PROPERTIES PREFIX "")
target_link_libraries(user_pagerank PRIVATE edgemill)

add_executable(redis_discard bench/redis_discard.cc)

enable_testing()
add_subdirectory(tests)
