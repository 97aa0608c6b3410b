/* The meter's memory map, for `app` and `plot`. */
MEMORY {
  FLASH : ORIGIN = 0x00000000, LENGTH = 16M
  RAM : ORIGIN = 0x20000000, LENGTH = 2M
}
/* The build script writes one of these for each program. */
INCLUDE in_ram.x
