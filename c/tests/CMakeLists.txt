# The desktop example and api.c, for this computer. BAKED is the folder of kit.c.
cmake_minimum_required(VERSION 3.16)
project(tests C)

add_compile_options(-std=c99 -Wall -Wextra -Wpedantic -Werror)
add_subdirectory(../examples/desktop desktop)
add_executable(api api.c ${BAKED}/kit.c)
target_include_directories(api PRIVATE ${BAKED})
target_link_libraries(api PRIVATE fixel::fixel)
