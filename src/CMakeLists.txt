# One target for each folder, lowest first. USES names every folder whose headers it may include, and
# tools/check_layers.py holds it to that. PUBLIC and PRIVATE name the libraries of other projects.

include(../tools/cmake/layer.cmake)

sandur_layer(base PUBLIC fmt::fmt Threads::Threads PRIVATE OpenSSL::Crypto)
target_include_directories(sandur_base PUBLIC . ../include)
sandur_layer(storage USES base
             PRIVATE Azure::azure-storage-blobs Azure::azure-identity aws-cpp-sdk-s3 aws-cpp-sdk-core)
sandur_layer(table USES base storage PUBLIC roaring::roaring
             PRIVATE simdjson::simdjson libdeflate::libdeflate_shared ICU::uc ICU::i18n)
sandur_layer(sql USES base table)
sandur_layer(dialect USES base table sql
             PRIVATE ICU::uc ICU::i18n OpenSSL::Crypto libdeflate::libdeflate_shared LibXml2::LibXml2)
# DataSketches' headers are slow to compile, and their names stay out of the other files.
foreach(family hll kll theta)
  set_source_files_properties(dialect/functions/values/${family}_sketch.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endforeach()
foreach(family common hll kll)
  target_include_directories(sandur_dialect SYSTEM PRIVATE "${SANDUR_DATASKETCHES}/${family}")
endforeach()

sandur_layer(formats/iceberg USES base storage table
             PUBLIC nlohmann_json::nlohmann_json simdjson::simdjson libdeflate::libdeflate_shared
             PRIVATE zstd::libzstd_shared Snappy::snappy)
sandur_layer(formats/delta USES base storage table PUBLIC nlohmann_json::nlohmann_json)
sandur_layer(formats/files USES base storage table sql dialect PRIVATE ZLIB::ZLIB ICU::uc LibXml2::LibXml2 ${ZIP_LIBRARY})
sandur_layer(shortcut USES base storage table formats/iceberg formats/delta)
sandur_layer(catalogs/folder USES base storage table sql formats/iceberg shortcut)

sandur_layer(engine USES base storage table sql dialect
             PRIVATE sandur_duckdb zstd::libzstd_shared ICU::uc ICU::i18n OpenSSL::Crypto)
sandur_layer(session USES base storage table sql dialect formats/files
             formats/iceberg formats/delta catalogs/folder shortcut engine
             PRIVATE OpenSSL::Crypto)
sandur_layer(semantic USES base storage table sql dialect shortcut session PRIVATE yaml-cpp::yaml-cpp)
sandur_layer(report USES base storage table shortcut session semantic PRIVATE httplib::httplib)

# The report page is bundled from web/, and compiled in.
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS ../web/src/*)
add_custom_command(
  OUTPUT page_template.cc
  COMMAND Python::Interpreter "${PROJECT_SOURCE_DIR}/tools/bundle_page.py" "${SANDUR_NODE_MODULES}" page_template.cc
  DEPENDS ${page_sources} ../web/package.json ../tools/bundle_page.py)
target_sources(sandur_report PRIVATE page_template.cc)
set_source_files_properties(page_template.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_subdirectory(serve/connect/protocol)
sandur_layer(serve/connect USES base storage table sql dialect engine session
             PRIVATE sandur_protocol gRPC::grpc++ Arrow::arrow_shared ICU::uc)
target_compile_options(sandur_connect PRIVATE -Wno-deprecated-declarations) # what PySpark 3.5 sends
sandur_layer(serve/rest USES base storage table formats/iceberg shortcut catalogs/folder session PRIVATE httplib::httplib)

sandur_layer(cli USES base storage table sql dialect formats/files session semantic report
             PRIVATE CLI11::CLI11 ${EDIT_LIBRARY} EXCEPT serve_launcher.cc)
target_compile_definitions(sandur_cli PRIVATE SANDUR_VERSION="${PROJECT_VERSION}")
# `sandur demo` has its scripts compiled in.
foreach(script walkthrough delta)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../examples/${script}.sql)
  file(READ ../examples/${script}.sql text)
  file(CONFIGURE OUTPUT demo/${script}.inc CONTENT [[R"sql(@text@)sql"]] @ONLY)
endforeach()
target_include_directories(sandur_cli PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/demo")

# Two programs have the same command line. Only sandur-server links the servers' many libraries.
add_executable(sandur cli/serve_launcher.cc)
target_link_libraries(sandur PRIVATE sandur_cli)
sandur_layer(serve/program OBJECT USES base table session serve/connect serve/rest cli)
add_executable(sandur-server)
target_link_libraries(sandur-server PRIVATE sandur_program)
# The loader looks for each of DuckDB's 40,000 symbols in every library that comes before it.
foreach(program sandur sandur-server)
  target_link_options(${program} PRIVATE ${DUCKDB_LIBRARY})
endforeach()
set_target_properties(sandur sandur-server PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# Its source files are compiled for each version of Python.
sandur_layer(python INTERFACE USES base storage sql dialect session)
add_subdirectory(python)
