# What `cmake --install` and CPack deliver.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/glconv)
install(DIRECTORY include/glconv TYPE INCLUDE)
install(TARGETS glconv glconv_glad EXPORT glconv-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT glconv-targets NAMESPACE glconv:: DESTINATION ${config_folder})
if(GLCONV_BUILD_IO)
  get_target_property(codecs glconv_io GLCONV_CODECS)
  install(TARGETS glconv_io EXPORT glconv-io-targets)
  install(EXPORT glconv-io-targets NAMESPACE glconv:: DESTINATION ${config_folder})
endif()
if(GLCONV_BUILD_APPS)
  install(TARGETS glconv_cli)
  if(BUILD_SHARED_LIBS)
    file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(glconv_cli PROPERTIES INSTALL_RPATH $ORIGIN/${to_libraries})
  endif()
endif()
install(DIRECTORY docs/ TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)

configure_file(cmake/glconv-config.cmake.in glconv-config.cmake @ONLY)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/glconv-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/glconv-config.cmake ${PROJECT_BINARY_DIR}/glconv-config-version.cmake
        DESTINATION ${config_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The glconv authors")
  set(CPACK_PACKAGE_DESCRIPTION "The glconv program, and the C++ library with its CMake package.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libegl-mesa0, libgl1-mesa-dri")
  # What find_package(glconv) looks for. The program needs none of these.
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS
      "libegl-dev, libfmt-dev, libglm-dev, libhwy-dev, libtbb-dev, pkgconf, libcfitsio-dev, libisal-dev, \
libjpeg-dev, libopenexr-dev, libpugixml-dev, libspng-dev, libtiff-dev")
  include(CPack)
endif()
