find_package(EXPAT REQUIRED)

# Debian's CMake files for libzip ask for programs that its library package lacks.
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET GLOBAL libzip)

add_library(hopwave_graph
  columns/column.cc
  columns/conditions.cc
  columns/value_text.cc
  csr_collector.cc
  edge_collector.cc
  generators.cc
  id_interner.cc
  id_map.cc
  id_map_changes.cc
  names.cc
  spellings.cc
  string_table.cc
  type_collector.cc
  vertex_collector.cc
  readers/column_names.cc
  readers/column_rules.cc
  readers/comments.cc
  readers/decompressor.cc
  readers/dimacs_reader.cc
  readers/edge_list_reader.cc
  readers/graphml_attributes.cc
  readers/graphml_reader.cc
  readers/id_checks.cc
  readers/input.cc
  readers/kept_columns.cc
  readers/line_reader.cc
  readers/matrix_market_reader.cc
  readers/metis_reader.cc
  readers/npy_edges.cc
  readers/npy_header.cc
  readers/npy_stream.cc
  readers/npz_reader.cc
  readers/numbered_edges.cc
  readers/odd_rows.cc
  readers/other_formats.cc
  readers/preamble.cc
  readers/read_graph.cc
  readers/row.cc
  readers/table_layout.cc
  readers/text_column.cc
  readers/vertex_list_reader.cc
  readers/weight_parser.cc
  readers/whole_reals.cc
  readers/xml.cc
  readers/zip_archive.cc)
target_compile_definitions(hopwave_graph PRIVATE ZLIB_CONST)
target_link_libraries(hopwave_graph PUBLIC hopwave_base absl::flat_hash_map
                      PRIVATE absl::int128 absl::strings absl::time EXPAT::EXPAT PkgConfig::libzip ZLIB::ZLIB)
