# Of base/, the library uses headers alone, so it links no other part of the project.
add_library(hopwave_client
  cpp/call.cc cpp/change_calls.cc
  cpp/channel.cc cpp/client.cc cpp/messages.cc cpp/region_store.cc
  cpp/shared_replies.cc cpp/sharing.cc cpp/tensor_calls.cc
  cpp/tensor_messages.cc cpp/traversal_calls.cc cpp/traversal_messages.cc cpp/uploads.cc)
target_compile_features(hopwave_client INTERFACE cxx_std_20)
target_include_directories(hopwave_client PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_link_libraries(hopwave_client PRIVATE hopwave_proto)

add_subdirectory(explorer)

add_executable(hopwave
  cli/access_options.cc
  cli/arguments.cc
  cli/commands.cc
  cli/deferred_interrupt.cc
  cli/generate.cc
  cli/id_files.cc
  cli/load_options.cc
  cli/main.cc
  cli/npy_file.cc
  cli/open_graph.cc
  cli/output_file.cc
  cli/private_server.cc
  cli/progress.cc
  cli/query_options.cc
  cli/report_json.cc
  cli/report_text.cc
  cli/resolve.cc
  cli/search_output.cc
  cli/shared_options.cc
  cli/table_file.cc
  cli/temporary_features.cc
  cli/text.cc
  cli/traversal_commands.cc
  cli/traversal_options.cc
  cli/traversal_tables.cc
  cli/traversal_text.cc)
target_link_libraries(hopwave PRIVATE
  hopwave_client hopwave_explorer hopwave_graph absl::strings CLI11::CLI11 nlohmann_json::nlohmann_json)

# The keeper of a private server is the Python package's, as a string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS python/hopwave/keeper.sh)
file(READ python/hopwave/keeper.sh keeper)
file(CONFIGURE OUTPUT generated/keeper.sh.inc CONTENT "R\"sh(@keeper@)sh\"\n" @ONLY)
target_include_directories(hopwave PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
