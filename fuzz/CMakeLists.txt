# libFuzzer targets for glconv's own parsers. A project of its own, since it needs Clang; fuzz/run builds and runs it.
cmake_minimum_required(VERSION 3.24)
project(glconv_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(root ${PROJECT_SOURCE_DIR}/..)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET cfitsio libhwy libisal libjpeg libtiff-4 OpenEXR pugixml spng)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)

add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)

file(GLOB kernels ${root}/src/core/kernels/*.cpp)
file(GLOB_RECURSE formats ${root}/src/io/*.cpp)
set(sources platform/disk_cache platform/system core/format core/image core/kernel core/layout core/low_rank core/values cpu/convert
            cpu/targets tune/memory tune/names)
list(TRANSFORM sources REPLACE "(.+)" "${root}/src/\\1.cpp")
file(CONFIGURE OUTPUT build_id.inc CONTENT "\"fuzz\"")
add_library(parsers STATIC ${kernels} ${formats} ${sources} one_thread.cpp)
target_include_directories(parsers PUBLIC ${root}/include ${root}/src PRIVATE ${PROJECT_BINARY_DIR})
target_include_directories(parsers SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(parsers PUBLIC fmt::fmt PkgConfig::LIBRARIES PRIVATE Eigen3::Eigen)
# These parse nothing, and are very slow to instrument.
set_source_files_properties(${root}/src/core/low_rank.cpp ${root}/src/cpu/convert.cpp PROPERTIES COMPILE_OPTIONS
                            "-fno-sanitize=all;-O0")
# stb_image lets integers overflow on damaged files. What matters is whether it then stays within its memory.
set_source_files_properties(${root}/src/io/stb/stb.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=undefined)

foreach(name kernel_text metadata plan_cache sidecars)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE parsers)
endforeach()
# The parser and what it builds are instrumented. The rest comes from the ordinary build.
file(GLOB graph ${root}/src/graph/*.cpp ${root}/src/ops/arithmetic/*.cpp ${root}/src/ops/fused/*.cpp
     ${root}/src/ops/fused/cpu/st*.cpp ${root}/src/ops/table.cpp ${root}/src/reference/interval.cpp)
file(GLOB_RECURSE library ${root}/build/libglconv.a ${root}/build/libglconv_glad.a)
file(GLOB_RECURSE glad ${root}/build/gl.h)
find_package(TBB REQUIRED)
add_executable(formula formula.cpp ${graph})
cmake_path(GET glad PARENT_PATH glad)
target_include_directories(formula PRIVATE ${root}/include ${root}/src ${glad}/..)
target_link_libraries(formula PRIVATE "$<LINK_GROUP:RESCAN,${library}>" fmt::fmt TBB::tbb hwy xxhash EGL)

foreach(name exr fits jpeg npy pfm png pnm stb tiff y4m)
  add_executable(${name} image_file.cpp)
  target_compile_definitions(${name} PRIVATE FUZZED_FORMAT=${name}_format)
  target_link_libraries(${name} PRIVATE parsers)
endforeach()
