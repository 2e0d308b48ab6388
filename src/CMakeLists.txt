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

sandur_layer(storage PUBLIC sandur_base PRIVATE Azure::azure-storage-blobs Azure::azure-identity aws-cpp-sdk-s3)
sandur_layer(avro PUBLIC sandur_storage nlohmann_json::nlohmann_json libdeflate::libdeflate_shared
                  PRIVATE zstd::libzstd_shared Snappy::snappy)
sandur_layer(iceberg PUBLIC sandur_avro simdjson::simdjson PRIVATE zstd::libzstd_shared)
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
target_link_libraries(sandur_dialect PUBLIC sandur_sql
                                     PRIVATE ICU::uc ICU::i18n OpenSSL::Crypto libdeflate::libdeflate_shared)
add_library(sandur_engine STATIC ${engine_sources})
target_include_directories(sandur_engine SYSTEM PRIVATE "${SANDUR_DUCKDB_SOURCE}/src/include")
target_link_libraries(sandur_engine PUBLIC sandur_dialect sandur_shortcut
                                    PRIVATE ${DUCKDB_LIBRARY} ICU::uc ICU::i18n OpenSSL::Crypto)
target_precompile_headers(sandur_engine PRIVATE ${common_headers} <duckdb.hpp>)

sandur_layer(lakehouse PUBLIC sandur_engine)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.cc)
add_executable(sandur ${cli_sources})
target_link_libraries(sandur PRIVATE sandur_lakehouse CLI11::CLI11 ${EDIT_LIBRARY})
target_compile_definitions(sandur PRIVATE SANDUR_VERSION="${PROJECT_VERSION}")
set_target_properties(sandur PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

target_precompile_headers(sandur_iceberg PRIVATE ${common_headers} <nlohmann/json.hpp>)
foreach(layer delta shortcut)
  target_precompile_headers(sandur_${layer} REUSE_FROM sandur_iceberg)
endforeach()
foreach(layer sql dialect)
  target_precompile_headers(sandur_${layer} REUSE_FROM sandur_base)
endforeach()
target_precompile_headers(sandur_lakehouse PRIVATE ${common_headers})
