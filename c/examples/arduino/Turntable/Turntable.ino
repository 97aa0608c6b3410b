// A turntable on a 240x240 ST7789, on the board's default SPI pins. It needs Adafruit's ST7735 and ST7789 library.
//
// model.c and model.h are from `fixel bake teapot.obj -o model.c --format rgb565be --size 240x240`.
#include <Adafruit_ST7789.h>
#include <fixel.h>

#include "model.h"

Adafruit_ST7789 panel(/* CS */ 9, /* D/C */ 8, /* reset */ 10);
fixel_word memory[FIXEL_WORDS(MODEL_SCENE_BYTES)];
fixel_word color[FIXEL_WORDS(MODEL_COLOR_BYTES)], depth[FIXEL_WORDS(MODEL_DEPTH_BYTES)];
fixel_buffers buffers = {color, sizeof color, depth, sizeof depth};
fixel_scene *scene;

bool check(fixel_status status) {
  while (status > FIXEL_NONE) {
    Serial.println(fixel_status_message(status));
    delay(1000);
  }
  return status == FIXEL_OK;
}

void setup() {
  Serial.begin(115200);
  panel.init(MODEL_WIDTH, MODEL_HEIGHT);
  check(fixel_open(&model_pack, NULL, memory, sizeof memory, &scene));
}

void loop() {
  fixel_band band;
  check(fixel_turn(scene, fixel_angle_of_turn(millis() % 5000, 5000)));
  check(fixel_begin_frame(scene));
  while (check(fixel_next_band(scene, &buffers, &band))) {
    panel.startWrite();
    panel.setAddrWindow(band.area.x, band.area.y, band.area.width, band.area.height);
    panel.writePixels((uint16_t *)band.pixels, band.bytes / 2, /* wait */ true, /* big-endian */ true);
    panel.endWrite();
  }
}
