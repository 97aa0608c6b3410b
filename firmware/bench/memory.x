/* The meter's memory map, for `app`. */
MEMORY {
  FLASH : ORIGIN = 0x00000000, LENGTH = 16M
  RAM : ORIGIN = 0x20000000, LENGTH = 2M
}
INCLUDE model.x
