find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(glconv_python NB_SUPPRESS_WARNINGS PROTECT_STACK NOMINSIZE)
glconv_sources(glconv_python src)
target_link_libraries(glconv_python PRIVATE glconv fmt::fmt glconv_glad)
# For the idle pool, interruption and src/arrays.
target_include_directories(glconv_python PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(glconv_python PRIVATE GLCONV_VERSION="${PROJECT_VERSION}")
# The work is done in the library, so optimising further only slows the build.
target_compile_options(glconv_python PRIVATE $<$<CONFIG:Release>:-O1>)
# The library's symbols stay private, so that they cannot clash with another module's.
target_link_options(glconv_python PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
set(package ${CMAKE_CURRENT_BINARY_DIR}/glconv)
set_target_properties(glconv_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})

if(SKBUILD)
  install(TARGETS glconv_python DESTINATION glconv)
  return()
endif()

# With links to its sources beside the module, the package can be imported from the build tree.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/glconv glconv/*.py)
file(MAKE_DIRECTORY ${package})
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/glconv/${module} ${package}/${module} SYMBOLIC)
endforeach()

if(GLCONV_BUILD_TESTS)
  function(add_python_test name)
    add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -m ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endfunction()
  add_python_test(python pytest -q)
  set_tests_properties(python PROPERTIES ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR})
  if(TARGET glconv_cli)
    set_property(TEST python APPEND PROPERTY ENVIRONMENT GLCONV_PROGRAM=$<TARGET_FILE:glconv_cli>)
  endif()
  add_test(NAME python_textures COMMAND xvfb-run --auto-servernum --server-num=300 ${Python_EXECUTABLE} -m pytest -q
                                        python/tests/test_textures.py WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python_textures PROPERTIES ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR})
  add_python_test(ruff ruff check)
  add_python_test(ruff_format ruff format --check)
  add_python_test(mypy mypy)
endif()
