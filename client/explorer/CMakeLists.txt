pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
find_file(D3_SCRIPT d3.min.js PATHS /usr/share/javascript/d3 REQUIRED)

add_library(hopwave_explorer address.cc body.cc explorer.cc questions.cc replies.cc)
target_link_libraries(hopwave_explorer
  PUBLIC hopwave_client
  PRIVATE hopwave_graph absl::strings nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::httplib)

# The page's files are in the program, as strings.
set(type.css text/css)
set(type.html text/html)
set(type.js text/javascript)
set(type.svg image/svg+xml)
file(GLOB page_files CONFIGURE_DEPENDS page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})
set(entries "")
foreach(path ${page_files} ${D3_SCRIPT})
  cmake_path(GET path FILENAME name)
  cmake_path(GET path EXTENSION LAST_ONLY extension)
  file(READ ${path} text)
  string(APPEND entries "{\"/${name}\", {\"${type${extension}}; charset=utf-8\", R\"page(${text})page\"}},\n")
endforeach()
file(CONFIGURE OUTPUT generated/page.inc CONTENT "@entries@" @ONLY)
target_include_directories(hopwave_explorer PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
