hopwave_emulate_kernels(emulator_test_kernels kernels.cu)

hopwave_test(emulator_test SOURCES kernel_test.cc nccl_test.cc runtime_test.cc
             LIBRARIES emulator_test_kernels)

add_executable(emulator_speed EXCLUDE_FROM_ALL speed.cc)
target_link_libraries(emulator_speed PRIVATE emulator_test_kernels hopwave_test_support)
set_target_properties(emulator_speed PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
