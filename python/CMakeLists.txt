# The wheel: the native module for the Python that is building it, beside a copy of the engine from build/.
cmake_minimum_required(VERSION 3.28)
project(edgemill_python LANGUAGES CXX)

cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH root)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_COMPILER_LAUNCHER ccache)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
# Debian's pyconfig.h includes one from a folder beside Python's own, where the environment's compiler does not look.
foreach(headers IN LISTS Python_INCLUDE_DIRS)
  cmake_path(GET headers PARENT_PATH beside)
  add_compile_options("-idirafter${beside}")
endforeach()
file(GLOB nanobind_ROOT ${root}/.env/lib/python3.??/site-packages/nanobind)
find_package(nanobind REQUIRED NO_DEFAULT_PATH PATHS ${nanobind_ROOT})
set(engine_build ${root}/build CACHE PATH "The tests also try a sanitized one")
find_package(edgemill REQUIRED NO_DEFAULT_PATH PATHS ${engine_build})

file(GLOB sources CONFIGURE_DEPENDS native/*.cc)
nanobind_add_module(_native STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_compile_options(_native PRIVATE -Wall -Wextra -Werror -Wno-missing-field-initializers -O1)
set_target_properties(_native PROPERTIES UNITY_BUILD ON)
target_include_directories(_native PRIVATE ${root}/src)
target_link_libraries(_native PRIVATE edgemill::edgemill edgemill::arrow)

install(TARGETS _native DESTINATION edgemill)
install(FILES edgemill_command.py DESTINATION .)
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${root}/.env/bin/python\" -E \"${root}/scripts/bundle.py\"
  \"${root}/build\" \"\${CMAKE_INSTALL_PREFIX}/edgemill\" --module $<TARGET_FILE_NAME:_native>)")
