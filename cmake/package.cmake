# The build folder is a package for find_package(edgemill), and so is an installation.
function(write_config file headers library others arrow_headers)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/edgemill-config.cmake.in ${file} @ONLY)
endfunction()
write_config(edgemill-config.cmake ${PROJECT_SOURCE_DIR}/include ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}
  ${dependency_folder} ${dependency_folder}/../include)
set(prefix "\${CMAKE_CURRENT_LIST_DIR}/../../..")
write_config(installed/edgemill-config.cmake ${prefix}/include ${prefix}/lib/edgemill ${prefix}/lib/edgemill
  ${prefix}/lib/edgemill/include)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(edgemill-config-version.cmake COMPATIBILITY AnyNewerVersion)

install(FILES ${PROJECT_BINARY_DIR}/installed/edgemill-config.cmake ${PROJECT_BINARY_DIR}/edgemill-config-version.cmake
  DESTINATION lib/cmake/edgemill)
install(DIRECTORY include/edgemill DESTINATION include)
install(DIRECTORY ${dependency_folder}/../include/arrow DESTINATION lib/edgemill/include)
install(FILES README.md CONTRIBUTING.md DESTINATION share/doc/edgemill)
install(DIRECTORY docs examples DESTINATION share/doc/edgemill)
install(CODE "
  set(root \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\")
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${dependency_folder}/../bin/python\"
    \"${PROJECT_SOURCE_DIR}/scripts/bundle.py\" \"${PROJECT_BINARY_DIR}\" \"\${root}\")")
foreach(shell_and_file bash:bash-completion/completions/edgemill zsh:zsh/site-functions/_edgemill
    fish:fish/vendor_completions.d/edgemill.fish)
  string(REGEX MATCH "(.*):(.*)/(.*)" parts ${shell_and_file})
  install(CODE "
    file(MAKE_DIRECTORY \"\${root}/share/${CMAKE_MATCH_2}\")
    execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"\${root}/bin/edgemill\" completions ${CMAKE_MATCH_1}
      OUTPUT_FILE \"\${root}/share/${CMAKE_MATCH_2}/${CMAKE_MATCH_3}\")")
endforeach()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME edgemill-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
