# model.c is from `fixel bake teapot.obj -o model.c --format rgb565be --size 240x240`.
idf_component_register(SRCS main.c model.c)
