find_package(OpenSSL REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)

# All but main() and the choice of kernels, so that tests can link it to emulated GPUs, or fuzz it.
add_library(hopwave_server
  access/access.cc
  access/data_dir.cc
  access/endpoint.cc
  access/gate.cc
  access/tokens.cc
  calls/admission.cc
  calls/call.cc
  calls/dispatcher.cc
  calls/message_memory.cc
  calls/bulk.cc
  calls/status.cc
  memory/call_memory.cc
  memory/commons.cc
  memory/region_pool.cc
  memory/session.cc
  memory/sessions.cc
  process/flags.cc
  process/graph_log.cc
  process/health_check.cc
  process/library_log.cc
  process/log.cc
  process/metrics.cc
  process/preload.cc
  process/process.cc
  process/settings_file.cc
  rpc/change_calls.cc
  rpc/components_call.cc
  rpc/file_input.cc
  rpc/graph_calls.cc
  rpc/inference_calls.cc
  rpc/references.cc
  rpc/replies.cc
  rpc/requests.cc
  rpc/service.cc
  rpc/shared_numbers.cc
  rpc/snapshots.cc
  rpc/table_calls.cc
  rpc/tensor_calls.cc
  rpc/tensor_stream.cc
  rpc/traversal_calls.cc
  rpc/traversal_replies.cc
  rpc/traversal_requests.cc
  rpc/upload_calls.cc
  rpc/vertex_column_calls.cc
  rpc/vertex_set_calls.cc
  server.cc)
target_link_libraries(hopwave_server
  PUBLIC hopwave_engine hopwave_proto absl::inlined_vector
  PRIVATE absl::cleanup absl::status absl::strings CLI11::CLI11 gRPC::grpc gRPC::grpc++_reflection
          nlohmann_json::nlohmann_json OpenSSL::Crypto prometheus-cpp::pull spdlog::spdlog)
if(TARGET absl::log_initialize)
  target_link_libraries(hopwave_server PRIVATE absl::log_globals absl::log_initialize absl::log_sink_registry)
endif()

add_executable(hopwave-server main.cc)
target_link_libraries(hopwave-server PRIVATE hopwave_server hopwave_backends)
