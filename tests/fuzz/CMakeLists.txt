# A libFuzzer program for each <name>_fuzzer.cc. docs/storage.md says how to run them.

# These layers then link only into the fuzzers, so this needs a build folder of its own.
if(SANDUR_FUZZ)
  foreach(layer base avro iceberg delta sql)
    target_compile_options(sandur_${layer} PRIVATE -O1 -fsanitize=fuzzer-no-link)
  endforeach()
endif()

add_custom_target(fuzzers)

function(sandur_fuzzer name layer)
  add_executable(${name}_fuzzer ${name}_fuzzer.cc)
  target_link_libraries(${name}_fuzzer PRIVATE sandur_${layer})
  target_compile_options(${name}_fuzzer PRIVATE -O1 -fsanitize=fuzzer)
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  set_target_properties(${name}_fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  add_dependencies(fuzzers ${name}_fuzzer)
endfunction()

sandur_fuzzer(manifest iceberg)
sandur_fuzzer(metadata iceberg)
sandur_fuzzer(vector iceberg)
sandur_fuzzer(delta_log delta)
sandur_fuzzer(sql sql)
