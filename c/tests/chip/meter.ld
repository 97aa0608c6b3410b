/* The meter's memory map. */
MEMORY {
  FLASH : ORIGIN = 0x00000000, LENGTH = 2M
  RAM : ORIGIN = 0x20000000, LENGTH = 4M
}
ENTRY(reset)
SECTIONS {
  .text : { LONG(0x20400000) LONG(reset | 1) *(.text .text.*) } > FLASH
  .rodata : { *(.rodata .rodata.*) } > FLASH
  .ARM.exidx : { *(.ARM.exidx .ARM.exidx.*) } > FLASH
  .data : { *(.data .data.*) } > RAM
  .bss (NOLOAD) : { bss_start = .; *(.bss .bss.*) bss_end = .; } > RAM
}
ASSERT(SIZEOF(.data) == 0, "start.c copies no statics")
