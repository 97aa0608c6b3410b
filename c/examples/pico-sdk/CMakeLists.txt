# cmake -B build -DPICO_BOARD=pico (or pico2) && cmake --build build, with PICO_SDK_PATH in the environment.
cmake_minimum_required(VERSION 3.16)
include("$ENV{PICO_SDK_PATH}/external/pico_sdk_import.cmake")
project(turntable C CXX ASM)
pico_sdk_init()

# This example lies in the package. Elsewhere, set fixel_DIR to the package's lib/cmake/fixel.
find_package(fixel REQUIRED PATHS "${CMAKE_CURRENT_LIST_DIR}/../.." NO_CMAKE_FIND_ROOT_PATH)

# model.c is from `fixel bake teapot.obj -o model.c --format rgb565be --size 240x240`.
add_executable(turntable main.c model.c)
target_link_libraries(turntable PRIVATE fixel::fixel pico_stdlib hardware_spi)
# Drawing from flash is much slower. Remove this if the program and its pack outgrow the RAM.
pico_set_binary_type(turntable copy_to_ram)
pico_add_extra_outputs(turntable)
