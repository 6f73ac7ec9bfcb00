add_library(hopwave_tensor operations.cc row_form.cc tensor.cc)
target_link_libraries(hopwave_tensor PUBLIC hopwave_base)
