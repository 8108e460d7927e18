# What the window adds to the program: its libraries, and the files that resources.hpp declares.
find_package(glfw3 REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(IMGUI REQUIRED IMPORTED_TARGET GLOBAL imgui)
target_link_libraries(glconv_commands PRIVATE PkgConfig::IMGUI glfw glconv_glad Threads::Threads ${CMAKE_DL_LIBS})
# It edits formulas with the parser's own tokens, and reads files page by page.
target_include_directories(glconv_commands PUBLIC ${PROJECT_SOURCE_DIR}/src)
set_source_files_properties(viewer/model/statistics.cpp viewer/model/kernel_plot.cpp viewer/model/video_colors.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2> SKIP_PRECOMPILE_HEADERS ON)

function(glconv_embed name file)
  set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedFile.cmake)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/resources/${name}.cpp)
  add_custom_command(OUTPUT ${output} DEPENDS ${file} ${script}
                     COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DFILE=${file} -DOUTPUT=${output} -P ${script})
  target_sources(glconv_commands PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()

function(glconv_embed_font name file)
  string(TOUPPER GLCONV_${name} setting)
  find_file(${setting} ${file} REQUIRED PATHS /usr/share/fonts/truetype
            PATH_SUFFIXES roboto/unhinted/RobotoTTF jetbrains-mono)
  glconv_embed(${name} ${${setting}})
endfunction()

glconv_embed_font(text_font Roboto-Regular.ttf)
glconv_embed_font(heading_font Roboto-Medium.ttf)
glconv_embed_font(mono_font JetBrainsMono-Regular.ttf)
glconv_embed(chart_png ${PROJECT_SOURCE_DIR}/assets/chart.png)
glconv_embed(display_vert ${CMAKE_CURRENT_LIST_DIR}/gl/display.vert)
glconv_embed(display_frag ${CMAKE_CURRENT_LIST_DIR}/gl/display.frag)
