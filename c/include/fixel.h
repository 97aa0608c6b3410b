// Fixel, a fixed-point 3D renderer for microcontrollers. MIT OR Apache-2.0. The manual is docs/c.md.
// cbindgen writes this file from the crate in c/.
//
// No function allocates, uses floats or unwinds. Null and misaligned pointers give an error. Other pointers must point
// at what their types and lengths say, and lent memory must not overlap. One scene is for one thread at a time, except
// in fixel_draw_area.

#ifndef FIXEL_H
#define FIXEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Memory and buffers are arrays of these, which aligns them: `static fixel_word memory[FIXEL_WORDS(bytes)];`
typedef uint64_t fixel_word;
#define FIXEL_WORDS(bytes) (((bytes) + 7) / 8)

// For constants. With a variable, these link floating-point code.
#define FIXEL_FX(number) ((fixel_fx)((number) * 65536.0 + ((number) < 0 ? -0.5 : 0.5)))
#define FIXEL_DEGREES(degrees) ((fixel_angle)(int64_t)((degrees) * (4294967296.0 / 360)))

// The memory for fixel_open, for a scene with this many objects, lights and extents.
#define FIXEL_SCENE_BYTES(workspace_bytes, objects, lights, extents) \
  (FIXEL_SCENE_HEAD_BYTES + (workspace_bytes) + FIXEL_OBJECTS_BYTES(objects) + (size_t)(lights) * FIXEL_LIGHT_BYTES + \
   (size_t)(extents) * FIXEL_EXTENT_BYTES)
#define FIXEL_OBJECTS_BYTES(objects) ((objects) * (FIXEL_OBJECT_BYTES + FIXEL_OBJECT_POINTERS * sizeof(void *)))

// What live data takes of a fixel_room, and its own memory.
#define FIXEL_HEIGHT_FIELD_MESHLETS(columns, rows) ((((columns) + 3) / 5) * (((rows) + 2) / 4))
#define FIXEL_HEIGHT_FIELD_BYTES(columns, rows) \
  (384 + 128 * FIXEL_HEIGHT_FIELD_MESHLETS(columns, rows) + 16 * (size_t)(columns) * (rows))
#define FIXEL_POINT_CLOUD_MESHLETS(capacity) (((capacity) + 31) / 32)
#define FIXEL_POINT_CLOUD_BYTES(capacity) (384 + 64 * FIXEL_POINT_CLOUD_MESHLETS(capacity) + 12 * (size_t)(capacity))

// A scene's own bytes, besides its workspace and its lists.
#define FIXEL_SCENE_HEAD_BYTES 1280

// The bytes of an object, besides its pointers.
#define FIXEL_OBJECT_BYTES 216

// The pointers in an object.
#define FIXEL_OBJECT_POINTERS 12

// The bytes of a light.
#define FIXEL_LIGHT_BYTES 56

// The bytes that a frame takes for each object and each meshlet.
#define FIXEL_EXTENT_BYTES 16

// The bytes of a workspace in the `Fast` and `Wide` precisions.
#define FIXEL_WORKSPACE_BYTES 4864

// The same in the `Fine` precision.
#define FIXEL_FINE_WORKSPACE_BYTES 8704

// A light that reaches every surface alike.
#define FIXEL_AMBIENT_LIGHT 0

// Parallel rays, like the sun's.
#define FIXEL_DIRECTIONAL_LIGHT 1

// A light that spreads from a point, and falls with the square of the distance.
#define FIXEL_POINT_LIGHT 2

// A point light that shines in a cone.
#define FIXEL_SPOT_LIGHT 3

// Dark grey to white.
#define FIXEL_RAMP_GRAY 0

// A thermal camera's colours.
#define FIXEL_RAMP_THERMAL 1

// Blue through green to red.
#define FIXEL_RAMP_RAINBOW 2

// A map's colours, from water to snow.
#define FIXEL_RAMP_TERRAIN 3

// For values on both sides of a middle.
#define FIXEL_RAMP_DIVERGING 4

// What a function did. Unless it says otherwise, one that fails has changed nothing.
enum fixel_status
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It worked.
  FIXEL_OK = 0,
  // No error: the frame has no more bands, or a ray hit nothing.
  FIXEL_NONE = 1,
  // A pointer is null.
  FIXEL_NULL_POINTER = 2,
  // A pointer is not aligned.
  FIXEL_MISALIGNED = 3,
  // Lent memory is too short.
  FIXEL_MEMORY_TOO_SMALL = 4,
  // The colour buffer is too short.
  FIXEL_COLOR_TOO_SMALL = 5,
  // The depth buffer is too short.
  FIXEL_DEPTH_TOO_SMALL = 6,
  // The data is not a pack, or is damaged.
  FIXEL_DAMAGED = 7,
  // The pack needs a newer library.
  FIXEL_NEWER_PACK = 8,
  // The scene needs drawing code that is not linked.
  FIXEL_NOT_LINKED = 9,
  // A number is out of range.
  FIXEL_OUT_OF_RANGE = 10,
  // There is no such object, light, part, clip, model or copy.
  FIXEL_NOT_FOUND = 11,
  // The scene's `fixel_room` is used up.
  FIXEL_NO_ROOM = 12,
  // No frame has begun since the scene last changed.
  FIXEL_NO_FRAME = 13,
  // The scene cannot be drawn, or an object does not suit the call.
  FIXEL_INVALID = 14,
  // The colour and depth buffers overlap.
  FIXEL_OVERLAP = 15,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum fixel_status fixel_status;
#else
typedef uint32_t fixel_status;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Drawing code for one or more precisions.
typedef struct fixel_code fixel_code;

// A grid of values, shown as a coloured surface. It lies in the memory that it was lent.
typedef struct fixel_height_field fixel_height_field;

// A part of the drawing code. The file that `fixel bake` writes lists them.
typedef struct fixel_piece fixel_piece;

// Coloured points. It lies in the memory that it was lent.
typedef struct fixel_point_cloud fixel_point_cloud;

// A scene. It lies in the memory that `fixel_open` was lent, which must not move. It needs no closing.
typedef struct fixel_scene fixel_scene;

// An orientation: where the x, y and z axes point, with 30 fraction bits.
typedef struct fixel_rotation {
  int32_t axes[3][3];
} fixel_rotation;

// An angle, in which 2^32 is a whole turn. It wraps. Write constants as `FIXEL_DEGREES(90)`.
typedef uint32_t fixel_angle;

// A number with 16 fraction bits: 65536 is 1. Write constants as `FIXEL_FX(1.5)`.
typedef int32_t fixel_fx;

// A point or a direction. In a scene file's usual camera, x is right, y is up and z is towards the eye.
typedef struct fixel_vec3 {
  fixel_fx x;
  fixel_fx y;
  fixel_fx z;
} fixel_vec3;

// A pack, and the code that draws it. `fixel bake -o ship.c` defines one. For a pack that is loaded at run time, set
// `data`, `bytes` and `code`, and leave the rest zero.
typedef struct fixel_pack {
  // Aligned to 4 bytes. It is read in place, for as long as a scene of it is used.
  const void *data;
  // The length of `data`.
  size_t bytes;
  // Such as `&fixel_all_code`.
  const struct fixel_code *code;
  // For `fixel bake`: what `fixel_fast_code` and its like draw with.
  const struct fixel_piece *const *pieces;
  // The length of `pieces`.
  size_t piece_count;
  // The styles that those pieces draw.
  uint64_t styles;
} fixel_pack;

// What a scene can hold besides its pack's own. Where one is asked for, null means none.
typedef struct fixel_room {
  // For `fixel_spawn`. A copy takes one for each of its materials and children.
  uint32_t objects;
  // For spawned copies and live data.
  uint32_t meshlets;
  // For `fixel_set_lights`.
  uint32_t lights;
} fixel_room;

// What a pack holds, and the memory that drawing it takes.
typedef struct fixel_info {
  // The picture's, in pixels.
  uint16_t width;
  // The picture's, in pixels.
  uint16_t height;
  // The pixel format, as on the command line: 0 rgb888, 1 rgb565, 2 rgb565be, 3 rgb666, 4 gray8, 5 gray4, 6 mono,
  // 7 mono-pages.
  uint32_t format;
  // The objects that the scene starts with.
  uint32_t object_count;
  // The lights that the scene starts with.
  uint32_t light_count;
  // The objects that have an `animation` in the scene file.
  uint32_t actor_count;
  // The length of the longest of those animations, in seconds.
  fixel_fx duration;
  // The length of a whole picture.
  size_t frame_bytes;
  // For `fixel_open`.
  size_t scene_bytes;
  // For a band's colour.
  size_t color_bytes;
  // For a band's depth.
  size_t depth_bytes;
  // For `fixel_draw_area`.
  size_t workspace_bytes;
  // For `fixel_begin_posed_frame`, with an actor for each object that the scene file animates.
  size_t pose_bytes;
} fixel_info;

// What a band is drawn in. Longer buffers give taller bands, which is faster. They may differ from band to band, so
// that DMA can send one while the next is drawn.
typedef struct fixel_buffers {
  // Ends up holding the band's pixels. Declare both buffers as arrays of `fixel_word`.
  void *color;
  // The length of `color`.
  size_t color_bytes;
  // Only needed during the call.
  void *depth;
  // The length of `depth`.
  size_t depth_bytes;
} fixel_buffers;

// A rectangle of the picture, in pixels from its top left corner.
typedef struct fixel_area {
  uint16_t x;
  uint16_t y;
  uint16_t width;
  uint16_t height;
} fixel_area;

// A drawn rectangle.
typedef struct fixel_band {
  // Where it goes.
  struct fixel_area area;
  // In the pack's format, row by row from the top. It is the start of the colour buffer.
  uint8_t *pixels;
  // The length of `pixels`.
  size_t bytes;
} fixel_band;

// Where an object is in the world, or in its parent.
typedef struct fixel_transform {
  // Where its pivot is put.
  struct fixel_vec3 position;
  // About its pivot.
  struct fixel_rotation rotation;
  // Along its own axes. A negative factor mirrors.
  struct fixel_vec3 scale;
} fixel_transform;

// A colour or an amount of light. 1 is the display's brightest, and light may exceed it.
typedef struct fixel_color {
  fixel_fx r;
  fixel_fx g;
  fixel_fx b;
} fixel_color;

// Where the picture is taken from. `fixel_begin_frame` checks its ranges.
typedef struct fixel_camera {
  // The eye.
  struct fixel_vec3 position;
  // Its x axis is screen right and its y axis screen up. The camera looks along -z.
  struct fixel_rotation rotation;
  // From the picture's bottom edge to its top: 0.01 to 179.99 degrees.
  fixel_angle fov;
  // Unless it is 0, the view is parallel and this many units high.
  fixel_fx orthographic_height;
  // Nothing nearer is drawn. With 0, nothing ahead of the eye is cut away.
  fixel_fx near_plane;
  // Nothing further is drawn. With `INT32_MAX`, nothing is too far.
  fixel_fx far_plane;
} fixel_camera;

// A source of light. Each kind reads only its own fields.
typedef struct fixel_light {
  // Such as `FIXEL_DIRECTIONAL_LIGHT`.
  uint32_t kind;
  // The light on a surface that faces it.
  struct fixel_color color;
  // Directional and spot lights: the way that the light travels, at any length.
  struct fixel_vec3 direction;
  // Point and spot lights: where it is.
  struct fixel_vec3 position;
  // Point and spot lights: how far away `color` is measured.
  fixel_fx distance;
  // Spot lights: the angle from the axis at which it starts to fade.
  fixel_angle inner;
  // Spot lights: the angle at which it ends, up to 90 degrees.
  fixel_angle outer;
} fixel_light;

// Where a ray first meets a surface.
typedef struct fixel_hit {
  // The object that has the triangle. It may be a child of the one that you know: ask `fixel_is_part_of`.
  uint32_t object;
  // In the world.
  struct fixel_vec3 point;
  // Of length 1, on the side that the ray came from.
  struct fixel_vec3 normal;
  // From the ray's origin.
  fixel_fx distance;
} fixel_hit;

// A box along the axes, by its lowest and highest corner.
typedef struct fixel_bounds {
  struct fixel_vec3 min;
  struct fixel_vec3 max;
} fixel_bounds;

// The pose of one object's model: the clip that it plays, and what the program has done to its parts. Declare one,
// and fill it with `fixel_get_actor`. It may be copied.
typedef struct fixel_actor {
  uint64_t opaque[120];
} fixel_actor;

// A point of a cloud.
typedef struct fixel_point {
  // It is clamped to the cloud's range.
  struct fixel_vec3 position;
  // Red, green and blue.
  uint8_t color[3];
} fixel_point;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Draws every pack. On a chip it takes about 800 KB of flash.
extern const struct fixel_code fixel_all_code;

// For `fixel bake`: draws a `Fast` pack with the pieces that it lists.
extern const struct fixel_code fixel_fast_code;

// The same for a `Wide` pack.
extern const struct fixel_code fixel_wide_code;

// The same for a `Fine` pack.
extern const struct fixel_code fixel_fine_code;

// One sentence on a status. It is never null, and lasts for good. `fixel_last_error` may say more.
const char *fixel_status_message(uint32_t status);

// Turns about x, y and z, as a scene file's `rotation` does.
struct fixel_rotation fixel_rotation_from_angles(fixel_angle x, fixel_angle y, fixel_angle z);

// From a quaternion at any scale, such as a sensor's raw integers. Zero gives no rotation.
struct fixel_rotation fixel_rotation_from_quaternion(int32_t w, int32_t x, int32_t y, int32_t z);

// Rotates by `first`, and then by `second`.
struct fixel_rotation fixel_rotation_then(struct fixel_rotation first, struct fixel_rotation second);

// Where `rotation` takes `vector`.
struct fixel_vec3 fixel_rotate(struct fixel_rotation rotation, struct fixel_vec3 vector);

// The sine. For the cosine, add `FIXEL_DEGREES(90)`.
fixel_fx fixel_sin(fixel_angle angle);

// `step` of `steps` equal parts of a turn.
fixel_angle fixel_angle_of_turn(uint32_t step, uint32_t steps);

// Reads a pack's header, and works out the memory for a scene with `room` and for bands of `rows`.
//
// The header that `fixel bake` writes has the same as constants.
fixel_status fixel_get_info(const struct fixel_pack *pack,
                            const struct fixel_room *room,
                            uint16_t rows,
                            struct fixel_info *info);

// Checks a pack, and makes its scene in `memory`. On failure `*scene` is null.
fixel_status fixel_open(const struct fixel_pack *pack,
                        const struct fixel_room *room,
                        void *memory,
                        size_t bytes,
                        struct fixel_scene **scene);

// Writes why the last call that failed on this scene did so: which styles are not linked, say, or how long a buffer
// must be. The text is cut to `bytes`, and ends with a zero. Functions that take a const scene leave no record.
fixel_status fixel_last_error(const struct fixel_scene *scene, char *text, size_t bytes);

// Checks the scene and plans a frame of it. Any change to the scene ends the frame.
fixel_status fixel_begin_frame(struct fixel_scene *scene);

// Draws as many of the frame's remaining rows as the buffers hold. Returns `FIXEL_NONE` once all are drawn.
fixel_status fixel_next_band(struct fixel_scene *scene, const struct fixel_buffers *buffers, struct fixel_band *band);

// Draws any rectangle of the frame. Several cores may call this at once, each with its own buffers and its own
// `workspace` of `fixel_info.workspace_bytes`, while no other function is called on the scene.
fixel_status fixel_draw_area(const struct fixel_scene *scene,
                             struct fixel_area area,
                             void *workspace,
                             size_t workspace_bytes,
                             const struct fixel_buffers *buffers,
                             struct fixel_band *band);

// Turns the picture clockwise on the panel, at no cost. Its width and height stay the panel's.
fixel_status fixel_set_quarter_turns(struct fixel_scene *scene, uint8_t quarter_turns);

// The index of the object with this name in the scene file. Unnamed ones count from 0, in the file's order.
//
// The header that `fixel bake` writes has a constant for each name, as it has for the next three functions.
fixel_status fixel_find_object(const struct fixel_scene *scene, const char *name, uint32_t *object);

// The number of the library's model with this name.
fixel_status fixel_find_model(const struct fixel_scene *scene, const char *name, uint32_t *model);

// The number of the part with this name: a bone, a glTF node or an OBJ `o`.
fixel_status fixel_find_part(const struct fixel_scene *scene, const char *name, uint32_t *part);

// The number of the clip with this name.
fixel_status fixel_find_clip(const struct fixel_scene *scene, const char *name, uint32_t *clip);

// Reads an object's position, rotation and scale.
fixel_status fixel_get_transform(const struct fixel_scene *scene, uint32_t object, struct fixel_transform *transform);

// Moves an object, with its children.
fixel_status fixel_set_position(struct fixel_scene *scene, uint32_t object, struct fixel_vec3 position);

// Turns an object, with its children.
fixel_status fixel_set_rotation(struct fixel_scene *scene, uint32_t object, struct fixel_rotation rotation);

// Scales an object, with its children.
fixel_status fixel_set_scale(struct fixel_scene *scene, uint32_t object, struct fixel_vec3 scale);

// Shows or hides an object, with its children.
fixel_status fixel_set_visible(struct fixel_scene *scene, uint32_t object, bool visible);

// Sets the colour of an object's material. A model's further materials are objects of their own.
fixel_status fixel_set_color(struct fixel_scene *scene, uint32_t object, struct fixel_color color);

// A turntable, as in `fixel render --frames`: turns each of the pack's objects that has no parent about its y axis.
fixel_status fixel_turn(struct fixel_scene *scene, fixel_angle angle);

// Reads the camera.
fixel_status fixel_get_camera(const struct fixel_scene *scene, struct fixel_camera *camera);

// Replaces the camera.
fixel_status fixel_set_camera(struct fixel_scene *scene, const struct fixel_camera *camera);

// Moves the camera to `eye` and turns it to `target`, with y up.
fixel_status fixel_look_at(struct fixel_scene *scene, struct fixel_vec3 eye, struct fixel_vec3 target);

// Looks at `target` from `distance` away: from +z, swung by `yaw` about y and raised by `pitch`.
fixel_status fixel_orbit(struct fixel_scene *scene,
                         struct fixel_vec3 target,
                         fixel_fx distance,
                         fixel_angle yaw,
                         fixel_angle pitch);

// Reads light number `index`.
fixel_status fixel_get_light(const struct fixel_scene *scene, uint32_t index, struct fixel_light *light);

// Replaces all the lights. There is room for the pack's number, and the `fixel_room`'s.
//
// Lights of another kind, colour or brightness than the pack's may need other drawing code.
fixel_status fixel_set_lights(struct fixel_scene *scene, const struct fixel_light *lights, uint32_t count);

// Sets the colour where nothing is drawn.
fixel_status fixel_set_background(struct fixel_scene *scene, struct fixel_color color);

// What shows in a pixel, or `FIXEL_NONE`. It draws nothing. While a posed frame lasts, it sees that pose.
fixel_status fixel_pick(const struct fixel_scene *scene, int32_t x, int32_t y, struct fixel_hit *hit);

// The first surface along a ray, or `FIXEL_NONE`. `direction` has any length.
fixel_status fixel_raycast(const struct fixel_scene *scene,
                           struct fixel_vec3 origin,
                           struct fixel_vec3 direction,
                           struct fixel_hit *hit);

// A box in the world that holds an object and its descendants. If they are hidden, `min` is above `max`.
fixel_status fixel_get_bounds(const struct fixel_scene *scene, uint32_t object, struct fixel_bounds *bounds);

// Whether object `part` is object `whole`, or one of its descendants. False if the scene is null.
bool fixel_is_part_of(const struct fixel_scene *scene, uint32_t part, uint32_t whole);

// Makes an actor for an object, or for the first object of a spawned copy. It plays the scene file's clip, if any.
fixel_status fixel_get_actor(struct fixel_scene *scene, uint32_t object, struct fixel_actor *actor);

// Makes an actor for each placed object that has an `animation` in the scene file, and gives their `count`.
//
// `actors` has room for `capacity`. `fixel_info.actor_count` is enough. After a failure, those before it are filled.
fixel_status fixel_get_actors(struct fixel_scene *scene,
                              struct fixel_actor *actors,
                              uint32_t capacity,
                              uint32_t *count);

// Starts a clip, and fades the present pose out over `fade_seconds`. Unless it loops, it holds its last pose.
fixel_status fixel_play(struct fixel_actor *actor, uint32_t clip, fixel_fx fade_seconds, bool looping);

// Mixes a second clip into the one that plays, until the next `fixel_play`. `share` is the second's, from 0 to 1.
fixel_status fixel_blend(struct fixel_actor *actor, uint32_t clip, fixel_fx share);

// Lets `seconds` pass. Scale them to change the speed; below 0 it plays backwards.
fixel_status fixel_advance(struct fixel_actor *actor, fixel_fx seconds);

// Jumps to a time in the present clip.
fixel_status fixel_seek(struct fixel_actor *actor, fixel_fx seconds);

// Whether a clip that does not loop has reached its end. False if the actor is null.
bool fixel_is_finished(const struct fixel_actor *actor);

// Moves, turns and scales a part on top of the clip, in the model's own axes. Null undoes that.
fixel_status fixel_move_part(struct fixel_actor *actor, uint32_t part, const struct fixel_transform *change);

// Shows or hides a part, with its children and what they carry.
fixel_status fixel_set_part_visible(struct fixel_actor *actor, uint32_t part, bool visible);

// Makes a part carry an object, which must come after the actor's own.
fixel_status fixel_attach(struct fixel_actor *actor, uint32_t object, uint32_t part);

// Undoes `fixel_attach`.
fixel_status fixel_detach(struct fixel_actor *actor, uint32_t object);

// `fixel_begin_frame`, with the model of each actor posed. The poses lie in `memory` until the frame ends, which a
// failure does too.
fixel_status fixel_begin_posed_frame(struct fixel_scene *scene,
                                     const struct fixel_actor *actors,
                                     uint32_t count,
                                     void *memory,
                                     size_t bytes);

// Adds a copy of a model, and gives the index of its first object. That carries the others, and moves as any object.
fixel_status fixel_spawn(struct fixel_scene *scene, uint32_t model, uint32_t *object);

// Removes the copy that `object` belongs to. A later copy may take its indices, so stop posing its actor.
fixel_status fixel_remove(struct fixel_scene *scene, uint32_t object);

// Shows a height field in place of an object, at its position and rotation. It fills `space`.
//
// It needs `FIXEL_HEIGHT_FIELD_BYTES` of memory, `FIXEL_HEIGHT_FIELD_MESHLETS` in the scene's room, and a pack that
// was baked with `--styles height-field`.
fixel_status fixel_open_height_field(struct fixel_scene *scene,
                                     uint32_t object,
                                     uint16_t columns,
                                     uint16_t rows,
                                     struct fixel_bounds space,
                                     void *memory,
                                     size_t bytes,
                                     struct fixel_height_field **field);

// Sets every height and colour, between frames. There are `count` values, row by row. `low` lies on the floor of the
// field's space and `high` at its top, and they are the ends of `ramp`, such as `FIXEL_RAMP_THERMAL`.
//
// The values, `low` and `high` may be on any one scale: a sensor's raw integers will do.
fixel_status fixel_update_height_field(struct fixel_height_field *field,
                                       const fixel_fx *values,
                                       size_t count,
                                       fixel_fx low,
                                       fixel_fx high,
                                       uint32_t ramp);

// Shows up to `capacity` points within `range` in place of an object, at its position and rotation.
//
// It needs `FIXEL_POINT_CLOUD_BYTES` of memory, `FIXEL_POINT_CLOUD_MESHLETS` in the scene's room, and a pack that was
// baked with `--styles point-cloud`.
fixel_status fixel_open_point_cloud(struct fixel_scene *scene,
                                    uint32_t object,
                                    size_t capacity,
                                    struct fixel_bounds range,
                                    void *memory,
                                    size_t bytes,
                                    struct fixel_point_cloud **cloud);

// Replaces all the points, between frames.
fixel_status fixel_update_point_cloud(struct fixel_point_cloud *cloud, const struct fixel_point *points, size_t count);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FIXEL_H */
