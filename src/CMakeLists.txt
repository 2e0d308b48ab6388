# One target for each layer, lowest first. tools/check_layers.py holds includes to this order.

function(sandur_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${name}/*.cc")
  add_library(sandur_${name} STATIC ${sources})
  target_link_libraries(sandur_${name} ${ARGN})
endfunction()

set(common_headers <algorithm> <functional> <map> <memory> <mutex> <optional> <set> <string> <unordered_map>
                   <variant> <vector> <fmt/format.h> <roaring/roaring64map.hh>)

sandur_layer(base PUBLIC fmt::fmt roaring::roaring Threads::Threads)
target_include_directories(sandur_base PUBLIC . ../include)
target_precompile_headers(sandur_base PRIVATE ${common_headers})

sandur_layer(storage PUBLIC sandur_base PRIVATE Azure::azure-storage-blobs Azure::azure-identity
                     aws-cpp-sdk-s3 aws-cpp-sdk-core)
sandur_layer(avro PUBLIC sandur_storage nlohmann_json::nlohmann_json libdeflate::libdeflate_shared
                  PRIVATE zstd::libzstd_shared Snappy::snappy)
sandur_layer(iceberg PUBLIC sandur_avro simdjson::simdjson)
sandur_layer(delta PUBLIC sandur_iceberg)
sandur_layer(shortcut PUBLIC sandur_delta)
sandur_layer(sql PUBLIC sandur_base)

# The dialect's analysis is plain C++. Only the rest of the engine sees DuckDB's headers.
file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS engine/*.cc)
set(dialect_sources ${engine_sources})
set(plain "/dialect/(analyze/|functions/|[^/]*$)")
list(FILTER dialect_sources INCLUDE REGEX ${plain})
list(FILTER engine_sources EXCLUDE REGEX ${plain})
add_library(sandur_dialect STATIC ${dialect_sources})
target_link_libraries(sandur_dialect PUBLIC sandur_sql $<LINK_ONLY:sandur_iceberg>
                                     PRIVATE ICU::uc ICU::i18n OpenSSL::Crypto libdeflate::libdeflate_shared)
add_library(sandur_engine STATIC ${engine_sources})
foreach(headers src/include third_party/fastpforlib extension/parquet/include third_party/parquet third_party/thrift)
  target_include_directories(sandur_engine SYSTEM PRIVATE "${SANDUR_DUCKDB_SOURCE}/${headers}")
endforeach()
target_link_libraries(sandur_engine PUBLIC sandur_dialect sandur_shortcut
                                    PRIVATE ${DUCKDB_LIBRARY} ZLIB::ZLIB zstd::libzstd_shared ICU::uc ICU::i18n OpenSSL::Crypto)
target_precompile_headers(sandur_engine PRIVATE ${common_headers} <duckdb.hpp>)

sandur_layer(lakehouse PUBLIC sandur_engine PRIVATE OpenSSL::Crypto)
sandur_layer(semantic PUBLIC sandur_lakehouse PRIVATE yaml-cpp::yaml-cpp)
sandur_layer(report PUBLIC sandur_semantic)

# The report page is bundled from web/, and compiled in.
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS ../web/src/*)
add_custom_command(
  OUTPUT page_template.cc
  COMMAND Python::Interpreter "${PROJECT_SOURCE_DIR}/tools/bundle_page.py" "${SANDUR_NODE_MODULES}" page_template.cc
  DEPENDS ${page_sources} ../web/package.json ../tools/bundle_page.py)
target_sources(sandur_report PRIVATE page_template.cc)
target_link_libraries(sandur_report PRIVATE httplib::httplib)

add_subdirectory(connect)
sandur_layer(rest PUBLIC sandur_lakehouse PRIVATE httplib::httplib)
target_precompile_headers(sandur_rest PRIVATE ${common_headers})

# Two programs have the same command line. Only sandur-server links the servers' many libraries.
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.cc)
list(FILTER cli_sources EXCLUDE REGEX serve_launcher)
add_library(sandur_cli OBJECT ${cli_sources})
target_link_libraries(sandur_cli PUBLIC sandur_report PRIVATE CLI11::CLI11 ${EDIT_LIBRARY})
target_compile_definitions(sandur_cli PRIVATE SANDUR_VERSION="${PROJECT_VERSION}")
# `sandur demo` has the walkthrough compiled in.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../examples/walkthrough.sql)
file(READ ../examples/walkthrough.sql walkthrough)
file(CONFIGURE OUTPUT demo/walkthrough.inc CONTENT [[R"sql(@walkthrough@)sql"]] @ONLY)
set_source_files_properties(cli/demo_command.cc PROPERTIES INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}/demo")
add_executable(sandur cli/serve_launcher.cc)
target_link_libraries(sandur PRIVATE sandur_cli)
file(GLOB_RECURSE server_sources CONFIGURE_DEPENDS server/*.cc)
add_executable(sandur-server ${server_sources})
target_link_libraries(sandur-server PRIVATE sandur_cli sandur_connect sandur_rest)
# The loader looks for each of DuckDB's 40,000 symbols in every library that comes before it.
foreach(program sandur sandur-server)
  target_link_options(${program} PRIVATE ${DUCKDB_LIBRARY})
endforeach()
set_target_properties(sandur sandur-server PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

add_subdirectory(python)

target_precompile_headers(sandur_iceberg PRIVATE ${common_headers} <nlohmann/json.hpp>)
foreach(layer delta shortcut)
  target_precompile_headers(sandur_${layer} REUSE_FROM sandur_iceberg)
endforeach()
foreach(layer sql dialect)
  target_precompile_headers(sandur_${layer} REUSE_FROM sandur_base)
endforeach()
target_precompile_headers(sandur_lakehouse PRIVATE ${common_headers})
target_precompile_headers(sandur_semantic PRIVATE ${common_headers})
target_precompile_headers(sandur_report PRIVATE ${common_headers} <nlohmann/json.hpp>)
