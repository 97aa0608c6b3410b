// A turntable on a Pico or Pico 2 with a 240x240 ST7789.
#include <hardware/spi.h>
#include <pico/stdlib.h>

#include "model.h"

enum { PIN_DC = 8, PIN_CS = 9, PIN_SCK = 10, PIN_MOSI = 11, PIN_RESET = 12, PIN_BACKLIGHT = 13 };

static fixel_word memory[FIXEL_WORDS(MODEL_SCENE_BYTES)];
static fixel_word color[FIXEL_WORDS(MODEL_COLOR_BYTES)], depth[FIXEL_WORDS(MODEL_DEPTH_BYTES)];

static void command(uint8_t code, const uint8_t *data, size_t bytes) {
  gpio_put(PIN_DC, 0);
  spi_write_blocking(spi1, &code, 1);
  gpio_put(PIN_DC, 1);
  if (bytes) spi_write_blocking(spi1, data, bytes);
}

static void set_range(uint8_t code, unsigned first, unsigned count) {
  unsigned last = first + count - 1;
  command(code, (uint8_t[]){first >> 8, first, last >> 8, last}, 4);
}

static void start_panel(void) {
  uint32_t outputs = 1 << PIN_DC | 1 << PIN_CS | 1 << PIN_RESET | 1 << PIN_BACKLIGHT;
  spi_init(spi1, 62500000);
  spi_set_format(spi1, 8, SPI_CPOL_1, SPI_CPHA_1, SPI_MSB_FIRST);
  gpio_set_function(PIN_SCK, GPIO_FUNC_SPI);
  gpio_set_function(PIN_MOSI, GPIO_FUNC_SPI);
  gpio_init_mask(outputs);
  gpio_set_dir_out_masked(outputs);
  sleep_ms(1);
  gpio_put(PIN_RESET, 1);
  sleep_ms(120);
  command(0x11, NULL, 0);  // wake up
  sleep_ms(120);
  command(0x3A, (uint8_t[]){0x55}, 1);  // RGB565
  command(0x21, NULL, 0);               // invert, as IPS panels need
  command(0x29, NULL, 0);               // turn on
  gpio_put(PIN_BACKLIGHT, 1);
}

static void check(fixel_status status) {
  if (status > FIXEL_NONE) panic("fixel: %s", fixel_status_message(status));
}

int main(void) {
  fixel_buffers buffers = {color, sizeof color, depth, sizeof depth};
  fixel_scene *scene;
  start_panel();
  check(fixel_open(&model_pack, NULL, memory, sizeof memory, &scene));
  for (fixel_angle angle = 0;; angle += FIXEL_DEGREES(3)) {
    fixel_band band;
    fixel_status status;
    check(fixel_turn(scene, angle));
    check(fixel_begin_frame(scene));
    while ((status = fixel_next_band(scene, &buffers, &band)) == FIXEL_OK) {
      set_range(0x2A, band.area.x, band.area.width);
      set_range(0x2B, band.area.y, band.area.height);
      command(0x2C, band.pixels, band.bytes);
    }
    check(status);
  }
}
