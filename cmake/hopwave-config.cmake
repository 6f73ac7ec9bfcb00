# find_package(hopwave) gives the target hopwave::client.

include(CMakeFindDependencyMacro)
find_dependency(OpenSSL)
find_dependency(gRPC CONFIG)
if(NOT TARGET protobuf::libprotobuf)
  find_dependency(Protobuf)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/hopwave-targets.cmake)
