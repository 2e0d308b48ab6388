find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS *_test.cc)
add_executable(sandur_unit_tests ${unit_sources})
target_include_directories(sandur_unit_tests PRIVATE .)
target_link_libraries(sandur_unit_tests PRIVATE sandur_session GTest::gmock_main rapidcheck
                                                zstd::libzstd_shared Snappy::snappy)
sandur_compile_together(sandur_unit_tests ${unit_sources})
set_target_properties(sandur_unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# Preloaded into the CLI, to fail a chosen call to the disk.
add_library(sandur_disk_faults MODULE support/disk_faults.cc)
target_link_libraries(sandur_disk_faults PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(sandur_disk_faults PRIVATE -fno-sanitize=all)
target_link_options(sandur_disk_faults PRIVATE -fno-sanitize=all)
set_target_properties(sandur_disk_faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# What `make debug` builds. Python itself is not instrumented, so its module is left out.
add_custom_target(instrumented)
add_dependencies(instrumented sandur sandur-server sandur_unit_tests sandur_disk_faults sandur_replay)
