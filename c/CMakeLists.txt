# Builds the library for this computer with Cargo, as the target fixel::fixel. For a chip, use what `package` builds.
cmake_minimum_required(VERSION 3.16)
project(fixel C)

find_program(CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin")
if(NOT CARGO)
  message(FATAL_ERROR "Fixel's desktop library is built with Cargo: see https://rustup.rs")
endif()
set(FIXEL_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")

if(CMAKE_BUILD_TYPE STREQUAL "Debug")
  set(profile dev)
  set(folder debug)
else()
  set(profile release)
  set(folder release)
endif()
set(library "${FIXEL_TARGET_DIR}/${folder}/${CMAKE_STATIC_LIBRARY_PREFIX}fixel${CMAKE_STATIC_LIBRARY_SUFFIX}")
add_custom_target(fixel_cargo
  COMMAND "${CARGO}" build --locked --profile ${profile} --target-dir "${FIXEL_TARGET_DIR}"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  BYPRODUCTS "${library}"
  USES_TERMINAL VERBATIM)

find_package(Threads REQUIRED)
add_library(fixel INTERFACE)
add_library(fixel::fixel ALIAS fixel)
add_dependencies(fixel fixel_cargo)
target_include_directories(fixel INTERFACE include)
# Rust's standard library needs the others.
target_link_libraries(fixel INTERFACE "${library}" Threads::Threads ${CMAKE_DL_LIBS} $<$<BOOL:${UNIX}>:m>)
