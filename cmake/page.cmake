# Builds console/ into the files that src/server/page.cc embeds.
find_program(npm_program npm REQUIRED)
set(console_folder ${PROJECT_SOURCE_DIR}/console)
set(page_folder ${PROJECT_BINARY_DIR}/page)
set(console_packages ${console_folder}/node_modules/.package-lock.json)
file(GLOB_RECURSE console_sources CONFIGURE_DEPENDS ${console_folder}/src/*)

add_custom_command(OUTPUT ${console_packages}
  COMMAND ${npm_program} ci --silent
  DEPENDS ${console_folder}/package-lock.json
  WORKING_DIRECTORY ${console_folder} COMMENT "Installing the console's packages")
add_custom_command(OUTPUT ${page_folder}/main.js
  COMMAND ${npm_program} run --silent build -- ${page_folder}
  DEPENDS ${console_packages} ${console_sources} ${console_folder}/build.ts ${PROJECT_SOURCE_DIR}/docs/openapi.yaml
  WORKING_DIRECTORY ${console_folder} COMMENT "Building the console's page")
set_source_files_properties(src/server/page.cc PROPERTIES
  OBJECT_DEPENDS ${page_folder}/main.js COMPILE_DEFINITIONS PAGE_FOLDER="${page_folder}")
