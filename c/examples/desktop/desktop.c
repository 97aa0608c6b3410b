// `desktop PACK OUT.raw` draws the first frame of any pack, with the bytes of `fixel render PACK -o OUT.raw`.
#include <errno.h>
#include <fixel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROWS 16

// All that is allocated. Fixel keeps nothing else, so there is nothing to close.
static struct {
  void *pack, *scene, *actors, *poses, *color, *depth, *picture;
} memory;

static void free_memory(void) {
  void *all[] = {memory.pack, memory.scene, memory.actors, memory.poses, memory.color, memory.depth, memory.picture};
  for (size_t i = 0; i < sizeof all / sizeof *all; i++) free(all[i]);
}

static void fail(const char *path, const char *cause) {
  fprintf(stderr, "desktop: %s: %s\n", path, cause);
  exit(2);
}

static void *allocate(const char *path, size_t bytes) {
  // A damaged header can ask for any amount.
  void *block = bytes <= (size_t)1 << 30 ? malloc(bytes ? bytes : 1) : NULL;
  if (!block) fail(path, "it needs over 1 GiB at once, or more memory than there is");
  return block;
}

// An open scene can say more than its status does.
static void check(const char *path, const fixel_scene *scene, fixel_status status) {
  char text[200];
  if (status == FIXEL_OK) return;
  fail(path, fixel_last_error(scene, text, sizeof text) == FIXEL_OK ? text : fixel_status_message(status));
}

static size_t read_pack(const char *path) {
  FILE *file = fopen(path, "rb");
  // A folder opens, but cannot be read.
  if (!file || (fgetc(file) == EOF && ferror(file)) || fseek(file, 0, SEEK_END) != 0) fail(path, strerror(errno));
  size_t bytes = (size_t)ftell(file);
  memory.pack = allocate(path, bytes);
  rewind(file);
  if (fread(memory.pack, 1, bytes, file) != bytes) fail(path, "it cannot be read whole");
  fclose(file);
  return bytes;
}

int main(int argc, char **argv) {
  if (argc != 3) {
    fputs("usage: desktop PACK OUT.raw\n", stderr);
    return 2;
  }
  const char *input = argv[1], *output = argv[2];
  atexit(free_memory);
  size_t bytes = read_pack(input);
  fixel_pack pack = {.data = memory.pack, .bytes = bytes, .code = &fixel_all_code};
  fixel_info info;
  check(input, NULL, fixel_get_info(&pack, NULL, ROWS, &info));
  memory.scene = allocate(input, info.scene_bytes);
  memory.actors = allocate(input, info.actor_count * sizeof(fixel_actor));
  memory.poses = allocate(input, info.pose_bytes);
  memory.color = allocate(input, info.color_bytes);
  memory.depth = allocate(input, info.depth_bytes);
  memory.picture = allocate(input, info.frame_bytes);

  fixel_scene *scene;
  uint32_t actors;
  check(input, NULL, fixel_open(&pack, NULL, memory.scene, info.scene_bytes, &scene));
  check(input, scene, fixel_get_actors(scene, memory.actors, info.actor_count, &actors));
  check(input, scene, fixel_begin_posed_frame(scene, memory.actors, actors, memory.poses, info.pose_bytes));

  fixel_buffers buffers = {memory.color, info.color_bytes, memory.depth, info.depth_bytes};
  fixel_band band;
  fixel_status status;
  for (char *end = memory.picture; (status = fixel_next_band(scene, &buffers, &band)) != FIXEL_NONE; end += band.bytes) {
    check(input, scene, status);
    memcpy(end, band.pixels, band.bytes);
  }

  // It is opened last, so that a bad pack leaves it as it was.
  FILE *file = fopen(output, "wb");
  if (!file || fwrite(memory.picture, 1, info.frame_bytes, file) != info.frame_bytes || fclose(file) != 0) {
    fail(output, strerror(errno));
  }
  return 0;
}
