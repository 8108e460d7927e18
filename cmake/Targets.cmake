# Adds every .cpp file below the given folders to a target, with the project's warnings.
function(glconv_sources target)
  foreach(folder IN LISTS ARGN)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    target_sources(${target} PRIVATE ${sources})
  endforeach()
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${GLCONV_WERROR}>:-Werror>)
  # -O3 doubles the build's time, and the hot loops are vectorised by hand.
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O2>)
endfunction()
