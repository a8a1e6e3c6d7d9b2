include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/gpuarray")
configure_package_config_file(cmake/package/gpuarray-config.cmake.in gpuarray-config.cmake
  INSTALL_DESTINATION "${package_dir}"
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR
  NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
# A release keeps what earlier ones offered, so it also serves those who ask for them.
write_basic_package_version_file(gpuarray-config-version.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(FILES cmake/package/cblas.cmake cmake/package/distributed.cmake cmake/package/targets.cmake
              cmake/package/modules.cmake cmake/package/jit.cmake cmake/package/embed_headers.cmake
              cmake/package/shared_state.list
              "${PROJECT_BINARY_DIR}/gpuarray-config.cmake"
              "${PROJECT_BINARY_DIR}/gpuarray-config-version.cmake"
        DESTINATION "${package_dir}")

if(PROJECT_IS_TOP_LEVEL)
  # The manual links to the examples, so both keep their places beside the README. A container's
  # copy of the tree may lack the manual.
  install(FILES README.md TYPE DOC OPTIONAL)
  install(DIRECTORY docs examples TYPE DOC OPTIONAL PATTERN __pycache__ EXCLUDE)

  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
  set(CPACK_PACKAGE_FILE_NAME gpuarray-${PROJECT_VERSION})
  set(CPACK_PACKAGE_CONTACT "The gpuarray authors")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_NAME libgpuarray-dev)
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE all)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libopenblas-dev, zlib1g-dev")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfftw3-dev, libopenmpi-dev, nlohmann-json3-dev")
  include(CPack)
endif()
