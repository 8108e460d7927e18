# Adds every .cpp file below the given folders to a target, with the project's warnings.
function(glconv_sources target)
  foreach(folder IN LISTS ARGN)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    target_sources(${target} PRIVATE ${sources})
  endforeach()
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${GLCONV_WERROR}>:-Werror>)
  # -O3 doubles the build's time, and the hot loops are vectorised by hand.
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O2>)
  # Parsing these is a third of the time that a file takes.
  get_target_property(all_sources ${target} SOURCES)
  list(LENGTH all_sources count)
  if(count GREATER 8)
    target_precompile_headers(${target} PRIVATE <algorithm> <array> <atomic> <chrono> <cmath> <filesystem> <functional>
                              <map> <memory> <mutex> <optional> <span> <string> <variant> <vector>)
    # With a precompiled <string>, GCC 12 sees overruns in the move of any long literal.
    target_compile_options(${target} PRIVATE
      "$<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds;-Wno-stringop-overflow;-Wno-stringop-overread>")
  endif()
endfunction()
