find_package(doctest REQUIRED)
find_package(TBB REQUIRED)

add_executable(glconv_tests)
glconv_sources(glconv_tests .)
target_include_directories(glconv_tests PRIVATE . ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tools)
target_include_directories(glconv_tests SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(glconv_tests PRIVATE glconv glconv::io doctest::doctest fmt::fmt PkgConfig::HWY glconv_glad PkgConfig::EGL
                      PkgConfig::GLCONV_CODECS TBB::tbb)
target_compile_definitions(glconv_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                           GLCONV_STORED_FORMULAS="${CMAKE_CURRENT_SOURCE_DIR}/graph/stored")
# The time goes into the library and the driver, so optimising the tests only slows the build.
target_compile_options(glconv_tests PRIVATE -O0)

add_compile_definitions(GLCONV_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")

include(cli/Tests.cmake)
include(Readme.cmake)

add_test(NAME core COMMAND glconv_tests --test-suite=core)
add_test(NAME core_on_gl_3.3 COMMAND glconv_tests --test-suite=core)
set_tests_properties(core_on_gl_3.3 PROPERTIES ENVIRONMENT GLCONV_GL_LIMITS=version=3.3)
add_test(NAME others COMMAND glconv_tests --test-suite-exclude=core)

# A second compiler, work that runs later than its call, and the shader text and routing of a hardware GPU.
set(too_long_on_zink "*CPU*" "*hostile tiles*" "*1023*" "product shaders are right in every*" "long sums*"
                     "every shader variant*" "moves keep every bit*" "an even kernel is*" "borders do what*")
list(JOIN too_long_on_zink "," too_long_on_zink)
add_test(NAME shaders_on_zink COMMAND glconv_tests "--source-file=*tests/ops/*,*faults_test*,*transfer_test*,*textures_test*"
                                      "--test-case-exclude=${too_long_on_zink}")
# The threshold unmaps a destroyed context's memory, so that a driver that still reads it crashes every time.
set_tests_properties(shaders_on_zink PROPERTIES ENVIRONMENT
                     "GALLIUM_DRIVER=zink;LIBGL_ALWAYS_SOFTWARE=1;GLCONV_GL_LIMITS=hardware=1,speed=1;MALLOC_MMAP_THRESHOLD_=60000")
