add_library(hopwave_base barrier.cc cgroup.cc mappings.cc memory.cc polling.cc text.cc thread_team.cc)
target_include_directories(hopwave_base PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(hopwave_base PUBLIC HOPWAVE_VERSION="${PROJECT_VERSION}")
target_link_libraries(hopwave_base PUBLIC absl::function_ref fmt::fmt Threads::Threads)
