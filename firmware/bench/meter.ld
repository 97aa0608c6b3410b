/* The meter's memory map. The programs have no statics, so nothing is copied or zeroed at reset. */
MEMORY {
  FLASH : ORIGIN = 0x00000000, LENGTH = 2M
}
ENTRY(reset)
SECTIONS {
  .vectors : { LONG(0x20400000) LONG(reset | 1) } > FLASH
  .text : { *(.text .text.*) } > FLASH
  .rodata : { *(.rodata .rodata.*) } > FLASH
  .statics : { *(.data .data.* .bss .bss.*) } > FLASH
  /DISCARD/ : { *(.ARM.exidx .ARM.exidx.*) }
}
ASSERT(SIZEOF(.statics) == 0, "take RAM from meter::Ram instead of a static")
