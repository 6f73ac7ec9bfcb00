# pip cannot install what the programs are built from, so this names all that is missing at once.

file(STRINGS scripts/debian-build.txt packages)
find_program(DPKG_QUERY dpkg-query)
if(NOT DPKG_QUERY)
  list(JOIN packages " " packages)
  message(WARNING "Hopwave needs this system's equivalents of Debian's ${packages}")
  return()
endif()

set(missing "")
foreach(package ${packages})
  execute_process(COMMAND ${DPKG_QUERY} --show [[--showformat=${db:Status-Status}]] ${package}
                  OUTPUT_VARIABLE status ERROR_QUIET)
  if(NOT status MATCHES "^installed")
    string(APPEND missing " ${package}")
  endif()
endforeach()
if(missing)
  message(FATAL_ERROR "Hopwave is built from system packages that are missing. As root, run:\n"
                      "  apt-get update\n"
                      "  apt-get install --no-install-recommends${missing}")
endif()
