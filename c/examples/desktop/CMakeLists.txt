cmake_minimum_required(VERSION 3.16)
project(desktop C)

add_subdirectory(../.. fixel)
add_executable(desktop desktop.c)
target_compile_features(desktop PRIVATE c_std_99)
target_link_libraries(desktop PRIVATE fixel::fixel)
