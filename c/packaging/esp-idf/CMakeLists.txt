idf_component_register(INCLUDE_DIRS include)

if(NOT IDF_TARGET MATCHES "^esp32(c5|c6|c61|h2)$")
  message(FATAL_ERROR "Fixel's library is for RV32IMAC with the ilp32 ABI, which ${IDF_TARGET} is not: see c.md")
endif()
add_prebuilt_library(fixel_prebuilt "${CMAKE_CURRENT_LIST_DIR}/lib/rv32imac/libfixel.a")
target_link_libraries(${COMPONENT_LIB} INTERFACE fixel_prebuilt)
