/* Runs Fixel's drawing code from RAM. Written by fixel_host::build::Bake, for rust-lld and cortex-m-rt.

   The code goes to .fixel_hot, whose region is only as long as the budget allows. The linker spills what overflows
   it, from the end of the list back, to the next section with the same CLASS: .fixel_cold, in flash. So the budget
   holds with any compiler and any settings.

   Two limits of the linker shape the rest:
   - It does not spill from a section that INSERT places. So both take their addresses from symbols, and the small
     inserted sections below keep gaps for them.
   - It stops spilling once it has added thunks for calls between RAM and flash. So .fixel_hot starts out at the
     address of flash, and moves to RAM for good in the first layout pass in which it fits. */
MEMORY {
  FIXEL_HOT_@NAME@ : ORIGIN = 0, LENGTH = __fixel_hot_@NAME@ > ORIGIN(FLASH) ? ORIGIN(RAM) + LENGTH(RAM) : ORIGIN(FLASH) + @CODE_BYTES@
  FIXEL_COLD_@NAME@ : ORIGIN = ORIGIN(FLASH), LENGTH = LENGTH(FLASH)
}
SECTIONS {
  /* The most valuable first. Tables and small helpers lead, as a call between RAM and flash takes a detour. */
  CLASS(fixel_@NAME@) {
    @FIRST@
    *(.rodata.*fixel*pixel* .rodata.*fixel*math* .rodata.*fixel*pipeline*)
    *(.text.__aeabi_lmul .text.__aeabi_mem*4 .text.__aeabi_memcpy .text.*compiler_builtins*mem*memcpy*)
    *(.text.*fixel*math*wide* .text.*fixel*math*curves* .text.*fixel*precision*)
    /* For each vertex and each triangle. These share the flash cache with the meshes that they read. */
    *(.text.*fixel*pipeline*geometry*project* .text.*fixel*pipeline*geometry*select* .text.*fixel*pipeline*vertex*)
    *(.text.*fixel*pipeline*shade*vertices* .text.*fixel*pipeline*shade*kernel*)
    *(.text.*fixel*pipeline*raster*small*)
    *(.text.*fixel*pipeline*shade*lighting*)
    /* For each meshlet. A kernel's entry is a closure, which Rust names after FnOnce. */
    *(.text.*fixel*draw_meshlet* .text.*fixel*next_in* .text.*fixel*advance_to* .text.*fixel*Placement*project* .text.*fixel*transform*base*)
    *(.text.*core*ops*function*FnOnce*call_once* .text.*u32_div_rem*)
    /* A level is walked and culled again in each band. */
    *(.text.*fixel*frame*level*draw* .text.*fixel*frame*level*walk* .text.*fixel*asset*level*Level*)
    /* For each pixel of large triangles and of bands. */
    *(.text.*fixel*pipeline*raster*)
    *(.text.*fixel*pipeline*target* .text.*fixel*pipeline*bulk* .text.*fixel*pipeline*post* .text.*fixel*pixel*)
    *(.text.*fixel*pipeline*shade*)
    /* For each object and frame. */
    *(.text.*fixel*pipeline*geometry*)
    *(.text.*fixel*pipeline*frame*object*)
    *(.text.*fixel*math*)
    *(.text.*fixel*pipeline*)
  }
  .fixel_hot_@NAME@ MAX(__fixel_hot_@NAME@, ORIGIN(FLASH)) : AT(__fixel_hot_load_@NAME@) {
    CLASS(fixel_@NAME@)
    . = ALIGN(8);
  } > FIXEL_HOT_@NAME@
  .fixel_cold_@NAME@ MAX(__fixel_cold_@NAME@, ORIGIN(FLASH)) : {
    CLASS(fixel_@NAME@)
    . = ALIGN(8);
  } > FIXEL_COLD_@NAME@
}

/* The gap in flash for the code that stays there. */
SECTIONS {
  .fixel_before_cold_@NAME@ : { LONG(0) . = ALIGN(8); __fixel_cold_@NAME@ = .; } > FLASH
  __fixel_cold_end_@NAME@ = __fixel_cold_@NAME@ + SIZEOF(.fixel_cold_@NAME@);
  .fixel_after_cold_@NAME@ __fixel_cold_end_@NAME@ : AT(__fixel_cold_end_@NAME@) { LONG(0) } > FLASH
} INSERT AFTER .rodata;

/* cortex-m-rt copies all that is inserted after .data to RAM at start-up: the pack or its meshes, and then the gap
   for the code. */
SECTIONS {
  .fixel_pack_@NAME@ : { @PACK@ LONG(0) . = ALIGN(8); __fixel_ram_@NAME@ = ABSOLUTE(.); } > RAM AT > FLASH
  __fixel_hot_@NAME@ =
    ADDR(.fixel_hot_@NAME@) > ORIGIN(FLASH) || SIZEOF(.fixel_hot_@NAME@) <= @CODE_BYTES@ ? __fixel_ram_@NAME@ : ORIGIN(FLASH);
  __fixel_hot_load_@NAME@ = LOADADDR(.fixel_pack_@NAME@) + SIZEOF(.fixel_pack_@NAME@);
  .fixel_after_load_@NAME@ __fixel_hot_load_@NAME@ + SIZEOF(.fixel_hot_@NAME@) : { LONG(0) } > FLASH
  .fixel_after_hot_@NAME@ __fixel_ram_@NAME@ + SIZEOF(.fixel_hot_@NAME@) (NOLOAD) : { . += 4; } > RAM
} INSERT AFTER .data;
