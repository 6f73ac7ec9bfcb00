add_executable(hopwave-server
  call.cc data_dir.cc endpoint.cc file_input.cc flags.cc main.cc references.cc replies.cc
  requests.cc service.cc tensor_calls.cc tensor_stream.cc traversal_replies.cc
  traversal_requests.cc upload.cc vertex_set_calls.cc)
target_link_libraries(hopwave-server PRIVATE
  hopwave_engine hopwave_backends hopwave_proto
  absl::cleanup absl::inlined_vector absl::strings CLI11::CLI11 gRPC::grpc++_reflection spdlog::spdlog)
