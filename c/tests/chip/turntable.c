// The same program as firmware/bench's `checked`, in C. The meter's first argument is the number of frames.
#include "meter.h"
#include "model.h"

static fixel_word memory[FIXEL_WORDS(MODEL_SCENE_BYTES)];
static fixel_word color[FIXEL_WORDS(MODEL_COLOR_BYTES)], depth[FIXEL_WORDS(MODEL_DEPTH_BYTES)];
static const fixel_buffers buffers = {color, sizeof color, depth, sizeof depth};

int main(void) {
  fixel_scene *scene;
  fixel_status status = fixel_open(&model_pack, NULL, memory, sizeof memory, &scene);
  if (status != FIXEL_OK) return status;
  for (uint32_t frame = 0, frames = METER[METER_ARGUMENTS]; frame < frames; frame++) {
    fixel_band band;
    meter_write(METER_START, 1);
    fixel_turn(scene, fixel_angle_of_turn(frame, frames));
    status = fixel_begin_frame(scene);
    while (status == FIXEL_OK && (status = fixel_next_band(scene, &buffers, &band)) == FIXEL_OK) {
      meter_write(METER_STOP, 0);
      meter_write(METER_EMIT_FROM, (uintptr_t)band.pixels);
      meter_write(METER_EMIT_LENGTH, band.bytes);
      meter_write(METER_START, 1);
    }
    if (status != FIXEL_NONE) return status;
    meter_write(METER_STOP, 1);
  }
  return 0;
}
