/* In a scene of large triangles, the pixel loops lead. Textures push all else out of the flash cache in every band, so
       what each band surely runs comes next. Most of the kernels that a pack links never run. */
    *(.rodata.*fixel*math* .rodata.*fixel*pipeline* .rodata.*fixel*dither* .text.__aeabi_lmul .text.__aeabi_mem*)
    *(.text.*compiler_builtins*mem*memcpy* .text.*fixel*math*wide* .text.*fixel*math*curves* .text.*fixel*precision*)
    *(.text.*fixel*raster*span* .text.*fixel*raster*triangle* .text.*fixel*pipeline*post* .text.*fixel*pipeline*bulk*)
    *(.text.*fixel*pipeline*pairs* .text.*fixel*kernel*Kernel* .text.*fixel*kernel*sample* .text.*fixel*kernel*any_texture* .text.*fixel*kernel*level*)
    *(.text.*fixel*geometry*project* .text.*fixel*geometry*select* .text.*fixel*geometry*clip* .text.*u32_div_rem*)
    *(.text.*fixel*frame*object* .text.*fixel*frame*compose* .text.*fixel*frame*styles* .text.*fixel*frame*shadow*mark*)
    *(.text.*fixel*one_buffer* .text.*fixel*frame*bands* .text.*fixel*pipeline*target* .text.*fixel*pipeline*rect*)
    *(.text.*fixel*geometry*transform* .text.*fixel*geometry*pose* .text.*fixel*geometry*ground* .text.*fixel*math*scaled*)
    *(.text.*fixel*lighting*prepare* .text.*fixel*shade*fog* .text.*fixel*math*same* .text.*fixel*math*fraction*)
    *(.text.*fixel*raster*small*coverage* .text.*fixel*choice*Program*of*)
