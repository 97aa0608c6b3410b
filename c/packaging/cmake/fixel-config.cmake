# Defines the target fixel::fixel.
#
# It asks the compiler which CPU CMAKE_C_FLAGS select. If your flags are set on targets instead, set FIXEL_CPU to
# cortex-m0plus, cortex-m4, cortex-m33 or rv32imac.
if(TARGET fixel::fixel)
  return()
endif()
get_filename_component(fixel_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

function(fixel_try_cpu cpu condition)
  if(NOT fixel_cpu)
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    set(probe "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/fixel_cpu.cpp")
    if(CMAKE_C_COMPILER_LOADED)
      set(probe "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/fixel_cpu.c")
    endif()
    file(WRITE "${probe}" "#if !(${condition})\n#error\n#endif\nint fixel_probe;\n")
    try_compile(fixel_is_${cpu} "${CMAKE_CURRENT_BINARY_DIR}" "${probe}")
    if(fixel_is_${cpu})
      set(fixel_cpu ${cpu} PARENT_SCOPE)
    endif()
  endif()
endfunction()

set(fixel_cpu "${FIXEL_CPU}")
fixel_try_cpu(cortex-m33 "defined __ARM_ARCH_8M_MAIN__ && defined __ARM_FEATURE_DSP")
fixel_try_cpu(cortex-m4 "defined __ARM_ARCH_7EM__")
# Every Cortex-M runs the instructions of the M0+.
fixel_try_cpu(cortex-m0plus "__ARM_ARCH_PROFILE == 'M'")
fixel_try_cpu(rv32imac "__riscv_xlen == 32 && defined __riscv_mul && defined __riscv_atomic \
  && defined __riscv_compressed && defined __riscv_float_abi_soft")

if(NOT fixel_cpu)
  set(fixel_FOUND FALSE)
  set(fixel_NOT_FOUND_MESSAGE "CMAKE_C_FLAGS select neither a Cortex-M nor RV32IMAC with ilp32. If yours is one, set FIXEL_CPU.")
elseif(NOT EXISTS "${fixel_root}/lib/${fixel_cpu}/libfixel.a")
  set(fixel_FOUND FALSE)
  set(fixel_NOT_FOUND_MESSAGE "This package has no library for ${fixel_cpu}.")
else()
  add_library(fixel::fixel STATIC IMPORTED)
  set_target_properties(fixel::fixel PROPERTIES
    IMPORTED_LOCATION "${fixel_root}/lib/${fixel_cpu}/libfixel.a"
    INTERFACE_INCLUDE_DIRECTORIES "${fixel_root}/include"
    # Without it, a program gets the code for every style.
    INTERFACE_LINK_OPTIONS "LINKER:--gc-sections")
endif()
