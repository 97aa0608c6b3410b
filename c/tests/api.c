// Tests each part of the API, on a desktop and on an emulated chip. There it exits with the line that fails.
// kit.c is baked from kit.json, with `--format rgb565 --styles height-field,point-cloud`.
#include <string.h>

#include "kit.h"

#ifdef __arm__
#define REPORT(line)
#else
#include <stdio.h>
#include <stdlib.h>
#define REPORT(line) fprintf(stderr, "api.c:%d: the check failed\n", line), exit(1)
#endif

#define CHECK(condition) do { if (!(condition)) { REPORT(__LINE__); return __LINE__; } } while (0)
#define OK(call) CHECK((call) == FIXEL_OK)
#define ONE 65536

enum { SPARE = 2, COLUMNS = 12, ROWS = 7, POINTS = 33 };
static const fixel_room room = {SPARE, SPARE * KIT_MOST_MESHLETS, 1};

// Each is exactly as long as the headers say. The words between them show a write past the end.
static struct {
  fixel_word scene[FIXEL_WORDS(KIT_SCENE_BYTES_WITH(SPARE, SPARE * KIT_MOST_MESHLETS, 1))], after_scene;
  fixel_word color[FIXEL_WORDS(KIT_COLOR_BYTES)], after_color;
  fixel_word depth[FIXEL_WORDS(KIT_DEPTH_BYTES)], after_depth;
  fixel_word poses[FIXEL_WORDS(KIT_POSE_BYTES_WITH(SPARE))], after_poses;
  fixel_word workspace[FIXEL_WORDS(KIT_WORKSPACE_BYTES)], after_workspace;
  fixel_word live[FIXEL_WORDS(FIXEL_HEIGHT_FIELD_BYTES(COLUMNS, ROWS))], after_live;
} memory;
static const fixel_buffers buffers = {memory.color, KIT_COLOR_BYTES, memory.depth, KIT_DEPTH_BYTES};
static uint16_t picture[KIT_HEIGHT][KIT_WIDTH];
static fixel_scene *scene;

static fixel_status open_pack(const fixel_pack *pack) {
  return fixel_open(pack, &room, memory.scene, sizeof memory.scene, &scene);
}

// Draws the frame that has begun into `picture`. Returns a hash of it, or 0 on an error.
static uint32_t finish(fixel_status status) {
  fixel_band band;
  uint32_t hash = 0;
  while (status == FIXEL_OK && (status = fixel_next_band(scene, &buffers, &band)) == FIXEL_OK) {
    memcpy(picture[band.area.y], band.pixels, band.bytes);
    for (size_t i = 0; i < band.bytes; i++) hash = hash * 31 + band.pixels[i];
  }
  return status == FIXEL_NONE ? hash | 1 : 0;
}

static uint32_t draw(void) { return finish(fixel_begin_frame(scene)); }

static uint32_t draw_posed(const fixel_actor *actor) {
  return finish(fixel_begin_posed_frame(scene, actor, 1, memory.poses, sizeof memory.poses));
}

static bool differ(uint32_t a, uint32_t b) { return a && b && a != b; }

static bool last_error_has(const char *part) {
  char text[120];
  return fixel_last_error(scene, text, sizeof text) == FIXEL_OK && strstr(text, part);
}

static int sizes_are_the_headers(void) {
  fixel_info info;
  OK(fixel_get_info(&kit_pack, &room, KIT_ROWS, &info));
  CHECK(info.width == KIT_WIDTH && info.frame_bytes == sizeof picture && info.actor_count == KIT_ACTORS);
  CHECK(FIXEL_WORDS(info.scene_bytes) * 8 == sizeof memory.scene && info.pose_bytes == KIT_POSE_BYTES_WITH(SPARE));
  CHECK(info.color_bytes == KIT_COLOR_BYTES && info.depth_bytes == KIT_DEPTH_BYTES);
  CHECK(fixel_get_info(&kit_pack, NULL, 0, &info) == FIXEL_OUT_OF_RANGE);
  return 0;
}

static int bad_memory_is_refused(void) {
  fixel_band band;
  fixel_buffers bad = buffers;
  CHECK(fixel_next_band(scene, &buffers, &band) == FIXEL_NO_FRAME && last_error_has("fixel_begin_frame"));
  OK(fixel_begin_frame(scene));
  CHECK(fixel_next_band(NULL, &buffers, &band) == FIXEL_NULL_POINTER);
  CHECK(fixel_next_band(scene, NULL, &band) == FIXEL_NULL_POINTER);
  CHECK(fixel_next_band(scene, &buffers, NULL) == FIXEL_NULL_POINTER);
  bad.color = NULL;
  CHECK(fixel_next_band(scene, &bad, &band) == FIXEL_NULL_POINTER);
  bad.color = (char *)memory.color + 1;
  CHECK(fixel_next_band(scene, &bad, &band) == FIXEL_MISALIGNED);
  bad.color = memory.depth;
  CHECK(fixel_next_band(scene, &bad, &band) == FIXEL_OVERLAP);
  bad = buffers, bad.color_bytes = 10;
  CHECK(fixel_next_band(scene, &bad, &band) == FIXEL_COLOR_TOO_SMALL && last_error_has("needs 192 bytes"));
  bad = buffers, bad.depth_bytes = 10;
  CHECK(fixel_next_band(scene, &bad, &band) == FIXEL_DEPTH_TOO_SMALL);
  bad.depth_bytes = 0;
  CHECK(fixel_next_band(scene, &bad, &band) == FIXEL_DEPTH_TOO_SMALL);
  // None of those has used up a band.
  CHECK(fixel_next_band(scene, &buffers, &band) == FIXEL_OK && band.area.y == 0);

  CHECK(open_pack(NULL) == FIXEL_NULL_POINTER && !scene);
  CHECK(fixel_open(&kit_pack, NULL, (char *)memory.scene + 4, KIT_SCENE_BYTES, &scene) == FIXEL_MISALIGNED);
  CHECK(fixel_open(&kit_pack, NULL, memory.scene, KIT_SCENE_BYTES / 2, &scene) == FIXEL_MEMORY_TOO_SMALL);
  CHECK(fixel_open(&kit_pack, &(fixel_room){~0u, ~0u, ~0u}, memory.scene, KIT_SCENE_BYTES, &scene) == FIXEL_MEMORY_TOO_SMALL);
  for (uint32_t status = 0; status <= FIXEL_OVERLAP; status++) {
    CHECK(strcmp(fixel_status_message(status), fixel_status_message(status + 1)) != 0);
  }
  return 0;
}

static int damaged_packs_are_refused(void) {
  static uint32_t words[32768];
  fixel_pack pack = kit_pack;
  fixel_actor actor;
  uint32_t count, refused = 0;
  pack.data = (const char *)kit_pack.data + 2;
  CHECK(open_pack(&pack) == FIXEL_MISALIGNED);
  CHECK(pack.bytes <= sizeof words);
  pack.data = memcpy(words, kit_pack.data, pack.bytes);
  pack.bytes -= 1;
  CHECK(open_pack(&pack) == FIXEL_DAMAGED);
  pack.bytes += 1, words[1] += 100;
  CHECK(open_pack(&pack) == FIXEL_NEWER_PACK);
  words[1] -= 100;
  // Whatever one word holds, each call returns. The header and the first records have the most to go wrong.
  for (size_t at = 0; at < pack.bytes / 4; at += 1 + at / 8) {
    words[at] = ~words[at];
    refused += open_pack(&pack) != FIXEL_OK || fixel_get_actors(scene, &actor, 1, &count) != FIXEL_OK ||
               fixel_begin_posed_frame(scene, &actor, count, memory.poses, sizeof memory.poses) != FIXEL_OK;
    words[at] = ~words[at];
  }
  CHECK(refused >= 8);
  return 0;
}

static int objects_move_and_are_picked(void) {
  fixel_hit hit;
  fixel_transform own;
  fixel_bounds bounds;
  uint32_t box, before = draw();
  CHECK(fixel_find_object(scene, "box", &box) == FIXEL_OK && box == KIT_OBJECT_BOX);
  CHECK(fixel_find_object(scene, "bo", &box) == FIXEL_NOT_FOUND && fixel_find_object(scene, NULL, &box) == FIXEL_NULL_POINTER);
  CHECK(fixel_pick(scene, 0, 0, &hit) == FIXEL_NONE);
  OK(fixel_pick(scene, 16, 32, &hit));
  CHECK(fixel_is_part_of(scene, hit.object, box) && picture[32][16] >> 11 > 3 * (picture[32][16] & 31));
  OK(fixel_get_transform(scene, box, &own));
  OK(fixel_get_bounds(scene, box, &bounds));
  CHECK(bounds.min.x < own.position.x && own.position.x < bounds.max.x && bounds.max.x < 0);
  OK(fixel_raycast(scene, (fixel_vec3){own.position.x, 3 * ONE, 0}, (fixel_vec3){0, -1, 0}, &hit));
  CHECK(hit.object == box && hit.normal.y > FIXEL_FX(0.99));

  OK(fixel_set_position(scene, box, (fixel_vec3){-own.position.x, own.position.y, 0}));
  CHECK(fixel_pick(scene, 16, 32, &hit) == FIXEL_NONE && fixel_pick(scene, 79, 32, &hit) == FIXEL_OK);
  OK(fixel_set_position(scene, box, own.position));
  CHECK(draw() == before);
  OK(fixel_set_rotation(scene, box, fixel_rotation_from_angles(0, FIXEL_DEGREES(30), 0)));
  CHECK(differ(draw(), before));
  OK(fixel_set_color(scene, box, (fixel_color){0, ONE, 0}));
  CHECK(draw() && picture[32][16] && !(picture[32][16] & ~0x07E0));
  OK(fixel_set_visible(scene, box, false));
  CHECK(draw() && picture[32][16] == picture[0][0]);
  CHECK(fixel_set_scale(scene, 999, own.scale) == FIXEL_NOT_FOUND);

  fixel_rotation eighth = fixel_rotation_from_angles(0, 0, fixel_angle_of_turn(1, 8));
  CHECK(fixel_rotate(fixel_rotation_then(eighth, eighth), (fixel_vec3){ONE, 0, 0}).y > FIXEL_FX(0.999));
  CHECK(fixel_rotate(fixel_rotation_from_quaternion(9, 0, 0, 9), (fixel_vec3){ONE, 0, 0}).y > FIXEL_FX(0.999));
  CHECK(fixel_sin(FIXEL_DEGREES(-90)) == -ONE);
  return 0;
}

static int clips_play_and_parts_move(void) {
  fixel_actor pup, blank = {{0}};
  fixel_transform turned = {{0, 0, 0}, fixel_rotation_from_angles(0, FIXEL_DEGREES(50), 0), {ONE, ONE, ONE}};
  uint32_t number;
  CHECK(fixel_find_clip(scene, "Run", &number) == FIXEL_OK && number == KIT_CLIP_RUN);
  CHECK(fixel_find_part(scene, "Head", &number) == FIXEL_OK && number == KIT_PART_HEAD);
  CHECK(fixel_get_actor(scene, KIT_OBJECT_BOX, &pup) == FIXEL_INVALID && last_error_has("no parts or clips"));
  CHECK(fixel_advance(&blank, ONE) == FIXEL_INVALID && !draw_posed(&blank));
  CHECK(fixel_get_actors(scene, &pup, 0, &number) == FIXEL_MEMORY_TOO_SMALL);
  OK(fixel_get_actor(scene, KIT_OBJECT_PUP, &pup));
  CHECK(fixel_begin_posed_frame(scene, &pup, 1, memory.poses, KIT_POSE_BYTES / 2) == FIXEL_MEMORY_TOO_SMALL);
  uint32_t start = draw_posed(&pup);
  OK(fixel_advance(&pup, ONE / 5));
  CHECK(differ(draw_posed(&pup), start));
  OK(fixel_seek(&pup, 0));
  OK(fixel_move_part(&pup, KIT_PART_HEAD, &turned));
  CHECK(differ(draw_posed(&pup), start));
  OK(fixel_move_part(&pup, KIT_PART_HEAD, NULL));
  OK(fixel_set_part_visible(&pup, KIT_PART_HEAD, false));
  CHECK(differ(draw_posed(&pup), start));
  OK(fixel_set_part_visible(&pup, KIT_PART_HEAD, true));
  OK(fixel_attach(&pup, KIT_OBJECT_BOX, KIT_PART_HEAD));
  CHECK(differ(draw_posed(&pup), start));
  OK(fixel_detach(&pup, KIT_OBJECT_BOX));
  CHECK(draw_posed(&pup) == start);
  OK(fixel_blend(&pup, KIT_CLIP_RUN, ONE / 2));
  CHECK(differ(draw_posed(&pup), start));
  CHECK(fixel_play(&pup, 65536 + KIT_CLIP_RUN, 0, true) == FIXEL_NOT_FOUND);
  CHECK(fixel_play(&pup, KIT_CLIP_RUN, 0, false) == FIXEL_OK && !fixel_is_finished(&pup));
  CHECK(fixel_advance(&pup, 60 * ONE) == FIXEL_OK && fixel_is_finished(&pup));
  return 0;
}

static int models_spawn_until_the_room_is_full(void) {
  uint32_t model, first, second, before = draw();
  CHECK(fixel_find_model(scene, "ball", &model) == FIXEL_OK && model == KIT_MODEL_BALL);
  OK(fixel_spawn(scene, model, &first));
  OK(fixel_spawn(scene, model, &second));
  CHECK(fixel_spawn(scene, model, &second) == FIXEL_NO_ROOM && last_error_has("fixel_room"));
  OK(fixel_set_position(scene, second, (fixel_vec3){FIXEL_FX(1.1), FIXEL_FX(0.4), 0}));
  CHECK(draw() && (picture[32][79] & 31) > 2 * (picture[32][79] >> 11));
  OK(fixel_remove(scene, first));
  OK(fixel_remove(scene, second));
  CHECK(draw() == before && fixel_remove(scene, first) == FIXEL_NOT_FOUND);
  CHECK(fixel_remove(scene, KIT_OBJECT_BOX) == FIXEL_NOT_FOUND && fixel_spawn(scene, 999, &first) == FIXEL_NOT_FOUND);
  return 0;
}

static int camera_and_lights_change(void) {
  fixel_camera camera;
  fixel_light lights[4] = {{0}};
  uint32_t before = draw();
  OK(fixel_get_camera(scene, &camera));
  OK(fixel_orbit(scene, (fixel_vec3){0, 0, 0}, 4 * ONE, FIXEL_DEGREES(70), FIXEL_DEGREES(20)));
  CHECK(differ(draw(), before));
  OK(fixel_look_at(scene, (fixel_vec3){0, 0, 4 * ONE}, (fixel_vec3){0, 0, 9 * ONE}));
  OK(fixel_set_background(scene, (fixel_color){0, 0, ONE}));
  CHECK(draw() && picture[32][48] == 31);
  OK(open_pack(&kit_pack));
  OK(fixel_set_camera(scene, &camera));
  OK(fixel_get_light(scene, 0, &lights[0]));
  OK(fixel_get_light(scene, 1, &lights[1]));
  CHECK(lights[1].kind == FIXEL_DIRECTIONAL_LIGHT && fixel_get_light(scene, 2, &lights[2]) == FIXEL_NOT_FOUND);
  CHECK(fixel_set_lights(scene, lights, 3) == FIXEL_OK && draw() == before);
  CHECK(fixel_set_lights(scene, lights, 1) == FIXEL_OK && differ(draw(), before));
  CHECK(fixel_set_lights(scene, lights, 4) == FIXEL_NO_ROOM);
  lights[2] = (fixel_light){.kind = FIXEL_POINT_LIGHT, .color = {ONE, ONE, ONE}, .position = {0, ONE, ONE}, .distance = ONE};
  OK(fixel_set_lights(scene, lights, 3));
  // A desktop has every style.
  CHECK(kit_pack.pieces ? fixel_begin_frame(scene) == FIXEL_NOT_LINKED && last_error_has("POINT_LIGHTS") : differ(draw(), before));
  OK(fixel_set_lights(scene, lights, 2));
  camera.fov = 0;
  OK(fixel_set_camera(scene, &camera));
  CHECK(fixel_begin_frame(scene) == FIXEL_OUT_OF_RANGE && last_error_has("field of view"));
  return 0;
}

static int any_area_has_the_bands_pixels(void) {
  fixel_band band;
  fixel_area area = {10, 20, 50, 25};
  uint32_t upright = draw();
  OK(fixel_draw_area(scene, area, memory.workspace, sizeof memory.workspace, &buffers, &band));
  for (int row = 0; row < area.height; row++) CHECK(!memcmp(band.pixels + 100 * row, &picture[20 + row][10], 100));
  area.x = 65535;
  CHECK(fixel_draw_area(scene, area, memory.workspace, sizeof memory.workspace, &buffers, &band) == FIXEL_OUT_OF_RANGE);
  CHECK(fixel_set_quarter_turns(scene, 2) == FIXEL_OK && differ(draw(), upright) && picture[32][79] != picture[0][0]);
  return 0;
}

static int live_data_shows(void) {
  fixel_bounds space = {{-ONE / 3, -ONE / 3, -ONE / 3}, {ONE / 3, ONE / 3, ONE / 3}};
  fixel_fx values[COLUMNS * ROWS];
  fixel_height_field *field;
  fixel_point_cloud *cloud;
  fixel_point point = {{0, 0, 0}, {0, 255, 0}};
  fixel_band band;
  CHECK(FIXEL_HEIGHT_FIELD_MESHLETS(COLUMNS, ROWS) <= room.meshlets);
  CHECK(fixel_open_height_field(scene, KIT_OBJECT_BOX, COLUMNS, ROWS, space, memory.live, 500, &field) == FIXEL_MEMORY_TOO_SMALL);
  OK(fixel_open_height_field(scene, KIT_OBJECT_BOX, COLUMNS, ROWS, space, memory.live, sizeof memory.live, &field));
  uint32_t flat = draw();
  for (int i = 0; i < COLUMNS * ROWS; i++) values[i] = i % 9;
  CHECK(fixel_update_height_field(field, values, 5, 0, 8, FIXEL_RAMP_THERMAL) == FIXEL_OUT_OF_RANGE);
  OK(fixel_begin_frame(scene));
  OK(fixel_update_height_field(field, values, COLUMNS * ROWS, 0, 8, FIXEL_RAMP_THERMAL));
  CHECK(fixel_next_band(scene, &buffers, &band) == FIXEL_NO_FRAME && differ(draw(), flat));

  OK(open_pack(&kit_pack));
  OK(fixel_open_point_cloud(scene, KIT_OBJECT_BOX, POINTS, space, memory.live, FIXEL_POINT_CLOUD_BYTES(POINTS), &cloud));
  uint32_t empty = draw();
  CHECK(fixel_update_point_cloud(cloud, &point, POINTS + 1) == FIXEL_OUT_OF_RANGE);
  CHECK(fixel_update_point_cloud(cloud, &point, 1) == FIXEL_OK && differ(draw(), empty));
  CHECK(fixel_update_point_cloud(cloud, NULL, 0) == FIXEL_OK && draw() == empty);
  return 0;
}

int main(void) {
  int (*const tests[])(void) = {
      sizes_are_the_headers, bad_memory_is_refused, damaged_packs_are_refused, objects_move_and_are_picked,
      clips_play_and_parts_move, models_spawn_until_the_room_is_full, camera_and_lights_change,
      any_area_has_the_bands_pixels, live_data_shows,
  };
  for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
    OK(open_pack(&kit_pack));
    int line = tests[i]();
    if (line) return line;
    CHECK(!(memory.after_scene | memory.after_color | memory.after_depth | memory.after_poses | memory.after_workspace | memory.after_live));
  }
  return 0;
}
