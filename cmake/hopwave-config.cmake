# find_package(hopwave) gives the target hopwave::client.

include(CMakeFindDependencyMacro)
find_dependency(OpenSSL)
find_dependency(Protobuf)
find_dependency(gRPC CONFIG)

include(${CMAKE_CURRENT_LIST_DIR}/hopwave-targets.cmake)
