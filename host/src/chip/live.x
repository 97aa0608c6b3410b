/* For a program without a pack, this leads the list in ram.x. Live meshes have small triangles and no texture. */
    /* For each vertex and each triangle. */
    *(.rodata.*fixel*math* .text.*fixel*math*wide* .text.__aeabi_mem*4)
    *(.text.*fixel*project_short* .text.*fixel*geometry*select* .text.*fixel*vertex*live*gather* .text.*fixel*raster*small*)
    *(.text.*fixel*facets*color_by_sun* .text.*fixel*facets*draw* .text.*fixel*shade*lighting*sun*)
    /* For each meshlet, and then for each band. The flash cache can then hold what runs once a frame. */
    *(.text.*fixel*draw_meshlet* .text.*fixel*Placement* .text.*fixel*transform*base* .text.*fixel*LiveReader*4read*)
    *(.text.*fixel*LiveData*2of* .text.*u32_div_rem* .text.*fixel*Culler*test*)
    *(.text.*fixel*read_all* .text.*fixel*draw_faces* .text.*fixel*fetch_live* .text.*fixel*frame*styles*)
    *(.text.*fixel*geometry*pose* .text.*fixel*geometry*transform* .text.*fixel*lighting*prepare*)
