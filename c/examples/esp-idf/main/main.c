// A turntable on an ESP32-C6 with a 240x240 ST7789. DMA sends one band while the next is drawn.
#include <driver/spi_master.h>
#include <esp_lcd_panel_io.h>
#include <esp_lcd_panel_ops.h>
#include <esp_lcd_panel_vendor.h>
#include <esp_system.h>
#include <freertos/FreeRTOS.h>
#include <freertos/task.h>

#include "model.h"

enum { PIN_SCK = 6, PIN_MOSI = 7, PIN_CS = 18, PIN_DC = 19, PIN_RESET = 20 };

static fixel_word memory[FIXEL_WORDS(MODEL_SCENE_BYTES)];
static fixel_word colors[2][FIXEL_WORDS(MODEL_COLOR_BYTES)], depth[FIXEL_WORDS(MODEL_DEPTH_BYTES)];

static esp_lcd_panel_handle_t start_panel(void) {
  spi_bus_config_t bus = {.sclk_io_num = PIN_SCK, .mosi_io_num = PIN_MOSI, .miso_io_num = -1, .quadwp_io_num = -1,
                          .quadhd_io_num = -1, .max_transfer_sz = sizeof colors[0]};
  esp_lcd_panel_io_spi_config_t wires = {.cs_gpio_num = PIN_CS, .dc_gpio_num = PIN_DC, .pclk_hz = 40000000,
                                         .trans_queue_depth = 2, .lcd_cmd_bits = 8, .lcd_param_bits = 8};
  esp_lcd_panel_dev_config_t device = {.reset_gpio_num = PIN_RESET, .bits_per_pixel = 16};
  esp_lcd_panel_io_handle_t io;
  esp_lcd_panel_handle_t panel;
  ESP_ERROR_CHECK(spi_bus_initialize(SPI2_HOST, &bus, SPI_DMA_CH_AUTO));
  ESP_ERROR_CHECK(esp_lcd_new_panel_io_spi((esp_lcd_spi_bus_handle_t)SPI2_HOST, &wires, &io));
  ESP_ERROR_CHECK(esp_lcd_new_panel_st7789(io, &device, &panel));
  ESP_ERROR_CHECK(esp_lcd_panel_reset(panel));
  ESP_ERROR_CHECK(esp_lcd_panel_init(panel));
  ESP_ERROR_CHECK(esp_lcd_panel_invert_color(panel, true));
  ESP_ERROR_CHECK(esp_lcd_panel_disp_on_off(panel, true));
  return panel;
}

static bool check(fixel_status status) {
  if (status > FIXEL_NONE) esp_system_abort(fixel_status_message(status));
  return status == FIXEL_OK;
}

void app_main(void) {
  esp_lcd_panel_handle_t panel = start_panel();
  fixel_buffers buffers = {colors[0], sizeof colors[0], depth, sizeof depth};
  fixel_scene *scene;
  check(fixel_open(&model_pack, NULL, memory, sizeof memory, &scene));
  for (fixel_angle angle = 0;; angle += FIXEL_DEGREES(3)) {
    fixel_band band;
    check(fixel_turn(scene, angle));
    check(fixel_begin_frame(scene));
    while (check(fixel_next_band(scene, &buffers, &band))) {
      // This waits for the band before, so the other buffer is free when it returns.
      fixel_area at = band.area;
      ESP_ERROR_CHECK(esp_lcd_panel_draw_bitmap(panel, at.x, at.y, at.x + at.width, at.y + at.height, band.pixels));
      buffers.color = colors[buffers.color == colors[0]];
    }
    vTaskDelay(1);  // lets the idle task feed the watchdog
  }
}
