set(generated_dir ${PROJECT_BINARY_DIR}/generated)
set(protos changes columns components features graphs hopwave ids loading memory paths reach search tensor
    vertex_sets)
list(TRANSFORM protos PREPEND hopwave/v1/)
set(generated ${generated_dir}/hopwave/v1/hopwave.grpc.pb.cc
              ${generated_dir}/hopwave/v1/hopwave.grpc.pb.h)
foreach(proto ${protos})
  list(APPEND generated ${generated_dir}/${proto}.pb.cc ${generated_dir}/${proto}.pb.h)
endforeach()
list(TRANSFORM protos APPEND .proto)
file(MAKE_DIRECTORY ${generated_dir})
add_custom_command(
  OUTPUT ${generated}
  COMMAND protobuf::protoc --proto_path=${CMAKE_CURRENT_SOURCE_DIR}
          --cpp_out=${generated_dir} ${protos}
  COMMAND protobuf::protoc --proto_path=${CMAKE_CURRENT_SOURCE_DIR} --grpc_out=${generated_dir}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> hopwave/v1/hopwave.proto
  DEPENDS ${protos}
  VERBATIM)

add_custom_target(hopwave_messages DEPENDS ${generated})

add_library(hopwave_proto ${generated} credentials.cc notes.cc region.cc wire.cc)
add_dependencies(hopwave_proto hopwave_messages)
target_include_directories(hopwave_proto PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_include_directories(hopwave_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${generated_dir}>)
target_link_libraries(hopwave_proto PUBLIC gRPC::grpc++ protobuf::libprotobuf PRIVATE OpenSSL::Crypto)

# gRPC's libraries would otherwise call a program's instrumented copies of std::string and the like,
# under locks that ThreadSanitizer cannot see, and give false reports that no rule can single out.
if(HOPWAVE_SANITIZE STREQUAL thread)
  file(CONFIGURE OUTPUT hide_std.map CONTENT "{ local: _ZNSt*; _ZNKSt*; };\n")
  target_link_options(hopwave_proto INTERFACE
    LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/hide_std.map)
endif()
