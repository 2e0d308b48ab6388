# The target sandur_duckdb: DuckDB's library, with the internal headers from its source.

find_library(DUCKDB_LIBRARY duckdb REQUIRED)
add_library(sandur_duckdb INTERFACE)
target_link_libraries(sandur_duckdb INTERFACE ${DUCKDB_LIBRARY})
foreach(headers src/include third_party/fastpforlib extension/parquet/include third_party/parquet third_party/thrift)
  target_include_directories(sandur_duckdb SYSTEM INTERFACE "${SANDUR_DUCKDB_SOURCE}/${headers}")
endforeach()

# Classes change their layout between versions, which neither the compiler nor the linker would notice.
set(version_file "${SANDUR_DUCKDB_SOURCE}/version.txt")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${version_file}" "${DUCKDB_LIBRARY}")
file(STRINGS "${version_file}" headers_version)
execute_process(
  COMMAND "${Python_EXECUTABLE}" -c [[
import ctypes, sys
version = ctypes.CDLL(sys.argv[1]).duckdb_library_version
version.restype = ctypes.c_char_p
print(version().decode(), end="")]] "${DUCKDB_LIBRARY}"
  OUTPUT_VARIABLE library_version COMMAND_ERROR_IS_FATAL ANY)
if(NOT headers_version STREQUAL library_version)
  message(FATAL_ERROR "DuckDB's headers are of ${headers_version}, and ${DUCKDB_LIBRARY} is of ${library_version}. "
                      "Pin one version in environment.yml and requirements-sources.txt.")
endif()
