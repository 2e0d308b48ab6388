# The target sandur_duckdb: DuckDB's library, with the internal headers from its source.

find_library(DUCKDB_LIBRARY duckdb REQUIRED)
add_library(sandur_duckdb INTERFACE)
target_link_libraries(sandur_duckdb INTERFACE ${DUCKDB_LIBRARY})
foreach(headers src/include third_party/fastpforlib extension/parquet/include third_party/parquet third_party/thrift)
  target_include_directories(sandur_duckdb SYSTEM INTERFACE "${SANDUR_DUCKDB_SOURCE}/${headers}")
endforeach()
