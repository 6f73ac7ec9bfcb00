# A project of its own, which uses an installed Hopwave.
cmake_minimum_required(VERSION 3.25)
project(hopwave_example LANGUAGES CXX)

find_package(hopwave 0.1 REQUIRED)

add_executable(distances distances.cc)
target_link_libraries(distances PRIVATE hopwave::client)
