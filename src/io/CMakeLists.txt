set(codecs cfitsio libisal libjpeg libtiff-4>=4.5 OpenEXR pugixml spng)
pkg_check_modules(GLCONV_CODECS REQUIRED IMPORTED_TARGET GLOBAL ${codecs})
find_package(nlohmann_json REQUIRED)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)

add_library(glconv_io)
add_library(glconv::io ALIAS glconv_io)
set_target_properties(glconv_io PROPERTIES EXPORT_NAME io GLCONV_CODECS "${codecs}")
glconv_sources(glconv_io . ../files)
target_include_directories(glconv_io PRIVATE ..)
target_include_directories(glconv_io SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(glconv_io PUBLIC glconv PRIVATE fmt::fmt PkgConfig::GLCONV_CODECS
                      $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# Their loops over pixels are left to the compiler's vectoriser.
set_source_files_properties(codec.cpp conversion.cpp marker.cpp missing.cpp png/write.cpp tiff/strips.cpp
                            ../files/uncertainty.cpp
                            PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3;-fno-math-errno;-fno-trapping-math>"
                            SKIP_PRECOMPILE_HEADERS ON)
