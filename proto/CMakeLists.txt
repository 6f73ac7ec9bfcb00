set(generated_dir ${PROJECT_BINARY_DIR}/generated)
set(stem ${generated_dir}/hopwave/v1/hopwave)
file(MAKE_DIRECTORY ${generated_dir})
add_custom_command(
  OUTPUT ${stem}.pb.cc ${stem}.pb.h ${stem}.grpc.pb.cc ${stem}.grpc.pb.h
  COMMAND protobuf::protoc --proto_path=${CMAKE_CURRENT_SOURCE_DIR}
          --cpp_out=${generated_dir} --grpc_out=${generated_dir}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> hopwave/v1/hopwave.proto
  DEPENDS hopwave/v1/hopwave.proto
  VERBATIM)

add_library(hopwave_proto ${stem}.pb.cc ${stem}.grpc.pb.cc wire.cc)
target_include_directories(hopwave_proto PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(hopwave_proto SYSTEM PUBLIC ${generated_dir})
target_link_libraries(hopwave_proto PUBLIC gRPC::grpc++ protobuf::libprotobuf)

# gRPC's libraries would otherwise call a program's instrumented copies of std::string and the like,
# under locks that ThreadSanitizer cannot see, and give false reports that no rule can single out.
if(HOPWAVE_SANITIZE STREQUAL thread)
  file(CONFIGURE OUTPUT hide_std.map CONTENT "{ local: _ZNSt*; _ZNKSt*; };\n")
  target_link_options(hopwave_proto INTERFACE
    LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/hide_std.map)
endif()
