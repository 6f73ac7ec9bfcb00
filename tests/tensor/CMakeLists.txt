hopwave_test(tensor_test SOURCES tensor_test.cc LIBRARIES hopwave_tensor)
