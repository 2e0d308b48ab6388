# What `cmake --install` lays out, once the target `packaged` is built. assemble.py makes the packages of it.

add_library(sandur_shared SHARED EXCLUDE_FROM_ALL $<TARGET_OBJECTS:sandur_session>)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(sandur_shared PROPERTIES OUTPUT_NAME sandur EXPORT_NAME sandur LINK_DEPENDS "${exports}"
                                               SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(sandur_shared PRIVATE "LINKER:--version-script=${exports}" LINKER:--no-undefined)
target_compile_features(sandur_shared INTERFACE cxx_std_20)
# A program and the library must share one libstdc++, and the compiler's own may be too old for the library.
target_link_libraries(sandur_shared PRIVATE sandur_session
                                    INTERFACE "$<INSTALL_INTERFACE:$<INSTALL_PREFIX>/lib/sandur/libstdc++.so.6>")
add_custom_target(packaged)
add_dependencies(packaged sandur sandur-server sandur_shared _core _core_311)

# assemble.py sets the search paths. To make room for its own, CMake would put the current folder on them.
set_target_properties(sandur sandur-server sandur_shared _core _core_311
                      PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${CMAKE_BUILD_RPATH}")

set(CMAKE_INSTALL_LIBDIR lib)
install(TARGETS sandur sandur-server RUNTIME_DEPENDENCY_SET libraries)
install(TARGETS sandur_shared EXPORT SandurTargets RUNTIME_DEPENDENCY_SET libraries INCLUDES DESTINATION include)
install(TARGETS _core _core_311 RUNTIME_DEPENDENCY_SET libraries DESTINATION python/sandur)
install(CODE "cmake_policy(SET CMP0207 NEW)") # conda's search paths end in "/."
# glibc loads the system's libgcc_s, and a process can have only one.
install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/sandur
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|dl|gcc_s|m|pthread|resolv|rt|util)\\.so")

install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/" DESTINATION include)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/python/" DESTINATION python PATTERN __pycache__ EXCLUDE)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" "${PROJECT_SOURCE_DIR}/NOTICE" DESTINATION share/doc/sandur)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(SandurConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT SandurTargets FILE SandurConfig.cmake NAMESPACE Sandur:: DESTINATION lib/cmake/Sandur)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/SandurConfigVersion.cmake" DESTINATION lib/cmake/Sandur)
