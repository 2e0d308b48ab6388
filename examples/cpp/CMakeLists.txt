cmake_minimum_required(VERSION 3.16)
project(glaciers CXX)

find_package(Sandur 0.1 REQUIRED)
add_executable(glaciers glaciers.cc)
target_link_libraries(glaciers PRIVATE Sandur::sandur)
