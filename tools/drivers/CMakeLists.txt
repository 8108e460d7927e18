# What scripts/drivers runs under each driver.
add_executable(glconv_drivers)
glconv_sources(glconv_drivers .)
target_include_directories(glconv_drivers PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(glconv_drivers PRIVATE glconv fmt::fmt glconv_glad)
# The time goes into the driver.
target_compile_options(glconv_drivers PRIVATE -O0)
