find_package(OpenSSL REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)

# All but main() and the choice of kernels, so that tests can link it to emulated GPUs, or fuzz it.
add_library(hopwave_server
  access.cc admission.cc call.cc data_dir.cc dispatcher.cc endpoint.cc file_input.cc flags.cc
  gate.cc graph_log.cc health_check.cc log.cc message_memory.cc metrics.cc preload.cc process.cc
  references.cc replies.cc requests.cc server.cc service.cc settings_file.cc status.cc
  table_calls.cc tensor_calls.cc tensor_stream.cc tokens.cc traversal_replies.cc
  traversal_requests.cc upload.cc vertex_set_calls.cc)
target_link_libraries(hopwave_server
  PUBLIC hopwave_engine hopwave_proto absl::inlined_vector
  PRIVATE absl::cleanup absl::status absl::strings CLI11::CLI11 gRPC::grpc gRPC::grpc++_reflection
          nlohmann_json::nlohmann_json OpenSSL::Crypto prometheus-cpp::pull spdlog::spdlog)

add_executable(hopwave-server main.cc)
target_link_libraries(hopwave-server PRIVATE hopwave_server hopwave_backends)
