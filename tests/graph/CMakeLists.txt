hopwave_test(graph_test
  SOURCES building_test.cc numbered_formats_test.cc reading_test.cc weights_test.cc
  LIBRARIES hopwave_graph ZLIB::ZLIB)
