/* Runs Fixel's drawing code from RAM. Written by fixel_host::build::Bake, for rust-lld and cortex-m-rt.

   The code goes to a region of RAM that is only as long as the budget allows. Whatever overflows it, from the end of
   the list back, the linker moves to the next section with the same CLASS, which is in flash. So the budget holds
   with any compiler and any settings.

   The linker does not move code out of a section that is placed by INSERT. These two sections therefore take their
   addresses from symbols, and the small inserted sections below keep gaps for them. */
MEMORY {
  FIXEL_RAM_@NAME@ : ORIGIN = ORIGIN(RAM), LENGTH = __fixel_hot_@NAME@ - ORIGIN(RAM) + @CODE_BYTES@
  FIXEL_FLASH_@NAME@ : ORIGIN = ORIGIN(FLASH), LENGTH = LENGTH(FLASH)
}
SECTIONS {
  /* The most valuable first. Tables and small helpers lead, as a call between RAM and flash takes a detour. */
  CLASS(fixel_@NAME@) {
    *(.rodata.*fixel*pixel* .rodata.*fixel*math* .rodata.*fixel*pipeline*)
    *(.text.__aeabi_lmul .text.__aeabi_mem* .text.*compiler_builtins*mem*)
    *(.text.*fixel*math*)
    *(.text.*fixel*pipeline*raster*)
    *(.text.*fixel*pipeline*shade*)
    *(.text.*fixel*pipeline*)
  }
  .fixel_hot_@NAME@ __fixel_hot_@NAME@ : AT(__fixel_hot_load_@NAME@) {
    CLASS(fixel_@NAME@)
    . = ALIGN(8);
  } > FIXEL_RAM_@NAME@
  .fixel_cold_@NAME@ __fixel_cold_@NAME@ : {
    CLASS(fixel_@NAME@)
    . = ALIGN(8);
  } > FIXEL_FLASH_@NAME@
}

/* The gap in flash for the code that stays there. */
SECTIONS {
  .fixel_before_cold_@NAME@ : { LONG(0) . = ALIGN(8); __fixel_cold_@NAME@ = .; } > FLASH
  __fixel_cold_end_@NAME@ = __fixel_cold_@NAME@ + SIZEOF(.fixel_cold_@NAME@);
  .fixel_after_cold_@NAME@ __fixel_cold_end_@NAME@ : AT(__fixel_cold_end_@NAME@) { LONG(0) } > FLASH
} INSERT AFTER .rodata;

/* cortex-m-rt copies all that is inserted after .data to RAM at start-up: the pack, if there is room, and then the gap
   for the code. */
SECTIONS {
  .fixel_pack_@NAME@ : { @PACK@ LONG(0) . = ALIGN(8); __fixel_hot_@NAME@ = .; } > RAM AT > FLASH
  __fixel_hot_load_@NAME@ = LOADADDR(.fixel_pack_@NAME@) + SIZEOF(.fixel_pack_@NAME@);
  .fixel_after_load_@NAME@ __fixel_hot_load_@NAME@ + SIZEOF(.fixel_hot_@NAME@) : { LONG(0) } > FLASH
  .fixel_after_hot_@NAME@ __fixel_hot_@NAME@ + SIZEOF(.fixel_hot_@NAME@) (NOLOAD) : { . += 4; } > RAM
} INSERT AFTER .data;
