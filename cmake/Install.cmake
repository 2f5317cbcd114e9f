# Installs and packs the tree that a GPU runner needs. Nothing in it names the place that it is in.
if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
  set(CMAKE_INSTALL_PREFIX /opt/scratchcheck CACHE PATH "Where to install" FORCE)
endif()

set(data share/scratchcheck)
install(DIRECTORY "${SCRATCHCHECK_BIN_DIR}" "${SCRATCHCHECK_LIBEXEC_DIR}"
        DESTINATION . USE_SOURCE_PERMISSIONS)
install(DIRECTORY "${SCRATCHCHECK_LIB_DIR}" DESTINATION lib PATTERN "libcmocka*" EXCLUDE)
install(DIRECTORY "${SCRATCHCHECK_DATA_DIR}/kernels" "${SCRATCHCHECK_DATA_DIR}/ctest"
                  cases expected sim/gpus
        DESTINATION ${data})
install(FILES cmake/ctest/CTestTestfile.cmake.in DESTINATION . RENAME CTestTestfile.cmake)
install(PROGRAMS cmake/ctest/generate_resource_spec DESTINATION .)
install(DIRECTORY include DESTINATION .)
install(FILES LICENSE DESTINATION share/doc/scratchcheck)
install(DIRECTORY docs/ DESTINATION share/doc/scratchcheck)

set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
