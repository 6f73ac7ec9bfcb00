hopwave_test(graph_test
  SOURCES binary_formats_test.cc building_test.cc id_map_test.cc numbered_formats_test.cc
          reading_test.cc saved_forms_test.cc several_files_test.cc table_rules_test.cc
          weights_test.cc
  LIBRARIES hopwave_graph absl::strings ZLIB::ZLIB)
