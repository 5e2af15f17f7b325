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

# Positional and designated initialisers leave the other fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Werror -Wno-missing-field-initializers -fno-semantic-interposition)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cc)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/")
add_library(edgemill SHARED ${library_sources})
target_include_directories(edgemill PUBLIC include PRIVATE src)
target_compile_definitions(edgemill PRIVATE EDGEMILL_VERSION="${PROJECT_VERSION}")
target_link_libraries(edgemill PUBLIC Arrow::arrow_shared PRIVATE edgemill_dependencies)
target_precompile_headers(edgemill PRIVATE ${heavy_headers})

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cc)
add_executable(edgemill_cli ${cli_sources})
set_target_properties(edgemill_cli PROPERTIES OUTPUT_NAME edgemill)
target_include_directories(edgemill_cli PRIVATE src)
target_link_libraries(edgemill_cli PRIVATE edgemill CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)

enable_testing()
add_subdirectory(tests)
