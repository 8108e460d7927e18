find_package(Eigen3 REQUIRED NO_MODULE)
find_package(glm REQUIRED)
find_package(TBB REQUIRED)
pkg_check_modules(HWY REQUIRED IMPORTED_TARGET GLOBAL libhwy)
pkg_check_modules(EGL REQUIRED IMPORTED_TARGET GLOBAL egl)
include(${PROJECT_SOURCE_DIR}/cmake/Glad.cmake)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(GLOB_RECURSE shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*)
file(GLOB_RECURSE library_sources *.cpp *.hpp ${PROJECT_SOURCE_DIR}/include/*)
add_custom_command(
  OUTPUT ${generated}/shaders.inc
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/shaders -DOUTPUT=${generated}/shaders.inc
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedShaders.cmake
  DEPENDS ${shaders})
add_custom_command(
  OUTPUT ${generated}/build_id.inc
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${generated}/build_id.inc
          -DCOMPILER=${CMAKE_CXX_COMPILER_ID}${CMAKE_CXX_COMPILER_VERSION}
          -P ${PROJECT_SOURCE_DIR}/cmake/BuildId.cmake
  DEPENDS ${shaders} ${library_sources})

add_library(glconv ${generated}/shaders.inc ${generated}/build_id.inc)
add_library(glconv::glconv ALIAS glconv)
glconv_sources(glconv platform core cpu reference shader gl tune ops graph api arrays)
# Its loops are left to the compiler to vectorise.
set_source_files_properties(ops/blur/cpu_solver.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math"
                            SKIP_PRECOMPILE_HEADERS ON)
# Its networks are made at compile time, and sanitizers would take minutes over them.
set_source_files_properties(
  ops/rank/cpu/compiled.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS
  "$<$<CXX_COMPILER_ID:Clang,AppleClang>:-fconstexpr-steps=100000000>;$<$<CONFIG:Sanitize>:-fno-sanitize=all>")
target_compile_features(glconv PUBLIC cxx_std_20)
target_include_directories(glconv PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE . ${generated})
target_link_libraries(glconv PUBLIC glm::glm PRIVATE fmt::fmt $<BUILD_INTERFACE:Eigen3::Eigen> TBB::tbb
                      PkgConfig::HWY PkgConfig::EGL glconv_glad)

if(GLCONV_BUILD_IO)
  add_subdirectory(io)
endif()
