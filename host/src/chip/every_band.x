/* What runs in every band whatever the materials, and then what runs in every frame. A pack links kernels for each mix
       of its styles, so those come later. The few that it runs stay in a flash cache that no mesh or texture needs. */
    *(.rodata.*fixel*math* .rodata.*fixel*pipeline* .rodata.*fixel*dither* .text.__aeabi_lmul .text.__aeabi_mem*)
    *(.text.*compiler_builtins*mem*memcpy* .text.*fixel*math*wide* .text.*fixel*math*curves* .text.*fixel*precision*)
    *(.text.*fixel*pipeline*geometry*project* .text.*fixel*pipeline*geometry*select*)
    *(.text.*fixel*pipeline*target* .text.*fixel*pipeline*post* .text.*u32_div_rem*)
    *(.text.*fixel*pipeline*raster*find_spans* .text.*fixel*pipeline*raster*triangle* .text.*fixel*raster*span*solid*)
    *(.text.*fixel*raster*span*runs* .text.*fixel*raster*span*depth* .text.*fixel*raster*span*gradients*)
    *(.text.*fixel*frame*object* .text.*fixel*frame*compose* .text.*fixel*frame*styles* .text.*fixel*frame*shadow*mark*)
    *(.text.*fixel*geometry*transform* .text.*fixel*geometry*pose* .text.*fixel*geometry*ground* .text.*fixel*math*scaled*)
    *(.text.*fixel*shade*lighting* .text.*fixel*raster*small*coverage* .text.*fixel*math*same*)
    *(.text.*fixel*light_corner_by_sun* .text.*fixel*shade*vertices*light_face* .text.*core*ops*function*FnOnce*call_once*)
    *(.text.*fixel*geometry*cull* .text.*fixel*frame*cull* .text.*fixel*frame*shadow* .text.*fixel*frame*plan*)
    *(.text.*fixel*animation* .text.*fixel*asset*posed* .text.*fixel*math*)
    /* With room to spare, the loops for small triangles come before what only sets them up. */
    *(.text.*fixel*pipeline*raster*small* .text.*fixel*kernel*toon* .text.*fixel*choice*Program*of*)
    *(.text.*fixel*pipeline*raster*span*draw* .text.*fixel*geometry*bounds* .text.*fixel*mesh*Header*)
