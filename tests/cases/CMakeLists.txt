# Tests of the real program. tests/run_case.py explains the case files.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
set(tests_folder ${PROJECT_SOURCE_DIR}/tests)

function(add_program_test name script)
  add_test(NAME ${name} COMMAND Python::Interpreter ${tests_folder}/${script} ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
    ENVIRONMENT "BUILD=${PROJECT_BINARY_DIR};CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS_RELEASE}"
    ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endfunction()

file(GLOB_RECURSE cases RELATIVE ${tests_folder} CONFIGURE_DEPENDS *.case)
foreach(case ${cases})
  add_program_test(${case} run_case.py ${tests_folder}/${case})
endforeach()

file(GLOB descriptions RELATIVE ${tests_folder} CONFIGURE_DEPENDS ${tests_folder}/awkward/*/case.json)
foreach(description ${descriptions})
  cmake_path(GET description PARENT_PATH folder)
  add_program_test(${folder} run_awkward.py ${tests_folder}/${folder})
endforeach()

add_program_test(terminal terminal_test.py)
add_program_test(kill kill_test.py)
add_program_test(kafka kafka_test.py)
add_program_test(remote_files remote_files_test.py)
add_program_test(avro avro_test.py)
add_program_test(jexl jexl_test.py)
foreach(brand sqlite postgresql mysql odbc)
  add_program_test(database/${brand} database_test.py ${brand})
  add_program_test(sakila/${brand} sakila_test.py ${brand})
endforeach()
foreach(brand neo4j hugegraph)
  add_program_test(server/${brand} server_test.py ${brand})
  set_tests_properties(server/${brand} PROPERTIES TIMEOUT 1800 COST 1000)
endforeach()
foreach(brand redis6 redis7 valkey cluster)
  add_program_test(redis/${brand} redis_test.py ${brand})
endforeach()
