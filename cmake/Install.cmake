# What `cmake --install` installs, in two components, and the .deb that CPack makes of each:
#   programs   hopwave and hopwave-server, with the API's .proto files
#   client     the C++ client library, for find_package(hopwave)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The installed server finds NCCL where the build did.
set_target_properties(hopwave-server PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS hopwave hopwave-server COMPONENT programs)
install(DIRECTORY proto/hopwave DESTINATION ${CMAKE_INSTALL_DATADIR}/hopwave/proto
        COMPONENT programs)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT programs)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/hopwave)
set_target_properties(hopwave_client PROPERTIES EXPORT_NAME client)
set_target_properties(hopwave_proto PROPERTIES EXPORT_NAME proto)
install(TARGETS hopwave_client hopwave_proto EXPORT hopwave-targets
        ARCHIVE COMPONENT client INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT hopwave-targets NAMESPACE hopwave:: DESTINATION ${config_dir} COMPONENT client)
write_basic_package_version_file(hopwave-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/hopwave-config.cmake ${PROJECT_BINARY_DIR}/hopwave-config-version.cmake
        DESTINATION ${config_dir} COMPONENT client)
install(CODE "
  include(\"${PROJECT_SOURCE_DIR}/cmake/PublicHeaders.cmake\")
  write_public_headers(client/cpp/client.h \"${PROJECT_BINARY_DIR}/include/hopwave\")"
        COMPONENT client)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/hopwave TYPE INCLUDE COMPONENT client)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Hopwave project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "graph search and feature aggregation over gRPC")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)

set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SHLIBDEPS ON)
if(HOPWAVE_HAS_CUDA)
  set(CPACK_DEBIAN_PROGRAMS_PACKAGE_NAME hopwave-cuda)
  set(CPACK_DEBIAN_PROGRAMS_DESCRIPTION "The server, for GPUs and CPUs, and the hopwave command.")
  # dpkg-shlibdeps overlooks an NCCL that did not come from a package.
  set(CPACK_DEBIAN_PROGRAMS_PACKAGE_DEPENDS libnccl2)
  foreach(relation CONFLICTS PROVIDES REPLACES)
    set(CPACK_DEBIAN_PROGRAMS_PACKAGE_${relation} hopwave)
  endforeach()
else()
  set(CPACK_DEBIAN_PROGRAMS_PACKAGE_NAME hopwave)
  set(CPACK_DEBIAN_PROGRAMS_DESCRIPTION "The server, for CPUs, and the hopwave command.")
endif()

set(CPACK_DEBIAN_CLIENT_PACKAGE_NAME libhopwave-dev)
set(CPACK_DEBIAN_CLIENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_CLIENT_DESCRIPTION "The C++ client: headers, static libraries and a CMake package.")
# find_package(gRPC) fails without the protoc plugins.
set(CPACK_DEBIAN_CLIENT_PACKAGE_DEPENDS
    "libgrpc++-dev, libprotobuf-dev, libssl-dev, protobuf-compiler-grpc")

include(CPack)
