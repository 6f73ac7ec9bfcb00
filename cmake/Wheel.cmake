# What the wheel has beside the Python package: the two programs, which pip puts in its environment's
# bin, and the libraries that they need, in lib/hopwave.

# DT_RPATH, unlike DT_RUNPATH, also holds for what those libraries need.
foreach(program hopwave hopwave-server)
  set_target_properties(${program} PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../lib/hopwave")
  target_link_options(${program} PRIVATE LINKER:--disable-new-dtags)
endforeach()
install(TARGETS hopwave hopwave-server DESTINATION ${SKBUILD_SCRIPTS_DIR})

install(FILES client/python/_hopwave_networkx.py DESTINATION .)

# The packages whose code is in the programs themselves.
set(compiled_in libcli11-dev libjs-d3 libutfcpp-dev nlohmann-json3-dev)
install(CODE "
  include(\"${PROJECT_SOURCE_DIR}/cmake/BundleLibraries.cmake\")
  bundle_libraries(PROGRAMS \"$<TARGET_FILE:hopwave>\" \"$<TARGET_FILE:hopwave-server>\"
                   PACKAGES ${compiled_in}
                   LIBRARIES_TO \"${SKBUILD_DATA_DIR}/lib/hopwave\"
                   LICENCES_TO \"${SKBUILD_METADATA_DIR}/licenses/bundled\")")

if(HOPWAVE_HAS_CUDA)
  cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH toolkit)
  file(GLOB cuda_licences ${toolkit}/EULA.txt ${toolkit}/dist-info/*cuda_runtime*/licenses/*
       /usr/share/doc/cuda-cudart-dev-*/copyright)
  if(NOT cuda_licences)
    message(WARNING "Hopwave: the wheel will lack the licence of the CUDA runtime, which was not found")
  endif()
  install(FILES ${cuda_licences} DESTINATION ${SKBUILD_METADATA_DIR}/licenses/bundled/cuda-runtime)
endif()
