execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# The build folder gets the whole package, so that build/python can go on PYTHONPATH.
set(package "${PROJECT_BINARY_DIR}/python/sandur")
nanobind_add_module(_core NB_SUPPRESS_WARNINGS module.cc)
target_link_libraries(_core PRIVATE sandur_lakehouse)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")

file(MAKE_DIRECTORY "${package}")
file(GLOB files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/python/sandur/*.py*" "${PROJECT_SOURCE_DIR}/python/sandur/py.typed")
foreach(file ${files})
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK "${file}" "${package}/${name}" SYMBOLIC)
endforeach()
file(CREATE_LINK "${PROJECT_BINARY_DIR}/bin" "${package}/bin" SYMBOLIC)
