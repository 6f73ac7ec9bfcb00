find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

add_library(hopwave_storage
  change.cc
  change_log.cc
  column_file.cc
  graph_file.cc
  graph_folder.cc
  id_records.cc
  local_file_system.cc
  manifest.cc
  matrix_file.cc
  records.cc
  set_file.cc
  state_directory.cc
  unloaded_names.cc)
target_include_directories(hopwave_storage SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(hopwave_storage PUBLIC hopwave_graph hopwave_tensor
                      PRIVATE absl::cleanup ${XXHASH_LIBRARY})
