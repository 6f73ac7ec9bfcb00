hopwave_emulate_kernels(emulator_test_kernels kernels.cu)

hopwave_test(emulator_test SOURCES kernel_test.cc nccl_test.cc runtime_test.cc
             LIBRARIES emulator_test_kernels)
