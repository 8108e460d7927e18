find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB formulas CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/formulas/*)
add_custom_command(
  OUTPUT formulas.inc
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/examples/formulas -DOUTPUT=formulas.inc
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedShaders.cmake
  DEPENDS ${formulas})

# All of the program but main(), so that tests can link it.
add_library(glconv_commands OBJECT formulas.inc)
glconv_sources(glconv_commands cli viewer bench)
target_include_directories(glconv_commands PUBLIC . PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(glconv_commands PUBLIC glconv glconv::io fmt::fmt PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(glconv_commands PRIVATE GLCONV_VERSION="${PROJECT_VERSION}")
# The work is done in the library, so optimising further only slows the build.
target_compile_options(glconv_commands PRIVATE $<$<CONFIG:Release>:-O1>)
set_source_files_properties(cli/arguments.cpp cli/json.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
include(viewer/Viewer.cmake)

add_executable(glconv_cli main.cpp)
set_target_properties(glconv_cli PROPERTIES OUTPUT_NAME glconv)
target_link_libraries(glconv_cli PRIVATE glconv_commands)

add_subdirectory(chart)
