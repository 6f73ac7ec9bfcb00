hopwave_test(service_test
  SOURCES client_test.cc command_test.cc programs.cc protocol_test.cc server_test.cc
  LIBRARIES hopwave_client hopwave_proto nlohmann_json::nlohmann_json)
add_dependencies(service_test hopwave hopwave-server)
