//! [`include_pack!`](crate::include_pack), and what it expands to. Not part of the API.

use super::{NO_LIGHT, NO_OBJECT, Pack};
use crate::scene::{Scene, SceneOf};
use crate::{Error, Fast, Fine, Precision, Styles, Wide};

/// Puts a pack in flash, and makes a module with all that drawing it takes.
///
/// ```
/// # #[cfg(any())]
/// fixel::include_pack!(mod ship);
/// # fixel::include_pack!(mod ship = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/stored/v1/gouraud.fxl"));
///
/// fn main() -> Result<(), fixel::Error> {
///     let (scene, mut memory) = (ship::scene()?, ship::Memory::new());
///     // With the `embedded-graphics` feature: ship::RENDERER.draw(&scene, &mut memory, &mut display)
///     let mut frame = ship::RENDERER.frame(&scene, &mut memory.scratch)?;
///     while let Some(band) = frame.next_band(&mut memory.color, &mut memory.depth)? {
///         let (area, bytes) = (band.area(), band.into_bytes()); // send these to the panel
///     }
///     assert!(frame.plan().counts().drawn > 0);
///     Ok(())
/// }
/// ```
///
/// The pack is the one that the build script saved under the module's name. `mod ship = "ship.fxl"` takes
/// a file from `fixel bake` instead, by its path from the source file. A file that is no pack fails the
/// build. Options follow in this order, as in `include_pack!(mod ship, rows = 8, styles = Styles::ALL)`:
///
/// | Option | Default | |
/// | --- | --- | --- |
/// | `rows` | the build script's, or 16 | the height of a band |
/// | `styles` | none | [`Styles`](crate::Styles) to link besides the pack's, for looks that the program sets |
/// | `spare_objects` | none | room to [spawn](crate::scene::Scene::spawn) this many objects. The scene is then a [`PoolScene`](crate::scene::PoolScene), and there is no `SCENE` |
/// | `spare_meshlets` | enough for any mix of models | the meshlets that those may have in all. Each takes RAM |
///
/// | In the module | |
/// | --- | --- |
/// | `PACK` | the [`Pack`] |
/// | `RENDERER` | a [`Renderer`](crate::Renderer) of its size, format and precision, with only its styles |
/// | `scene()`, `Scene` | its scene, which the program may change |
/// | `SCENE` | the same for a `static`: `Some` up to 16 objects and 2,048 meshlets, with no level |
/// | `Memory` | a [`Memory`](crate::Memory): scratch, colour and depth. For a build script's chip, the last two may share `color` |
/// | `Scratch`, `Depth`, `EXTENTS`, `COLOR_LEN`, `DEPTH_LEN` | its parts, to place them yourself |
/// | `Changes` | [`Changes`](crate::Changes) for its scene |
/// | `object::SHIP`, `model::BUOY`, `part::RUDDER`, `clip::ROLL` | a constant for each name, if a build script baked the pack |
/// | `object("ship")`, `model(..)`, `part(..)`, `clip(..)` | the same for any pack. They panic on a wrong name, so call them in a `const` |
/// | `actors()` | an [`Actor`](crate::animation::Actor) for each object that has an `animation` |
/// | `POSE_WORDS` | the length of the storage for [`animation`](crate::animation) |
/// | `Precision` | [`Fast`], [`Wide`] or [`Fine`] |
///
/// The compiler reads and checks a scene of that size. The program then links no code for that, and
/// damage anywhere in the pack fails the build.
#[macro_export]
macro_rules! include_pack {
    (
        $visibility:vis mod $name:ident $(, rows = $rows:expr)? $(, styles = $styles:expr)?
        $(, spare_objects = $spare:expr $(, spare_meshlets = $meshlets:expr)?)? $(,)?
    ) => {
        $crate::include_pack!(
            $visibility mod $name = concat!(
                env!("OUT_DIR", "no build script has baked a pack: call fixel_host::build::Bake in build.rs"),
                "/",
                stringify!($name),
                ".fxl"
            )
            , rows = [
                $($rows,)?
                $crate::pack::include::rows(option_env!(concat!("FIXEL_ROWS_", stringify!($name))))
            ][0]
            $(, styles = $styles)?
            $(, spare_objects = $spare $(, spare_meshlets = $meshlets)?)?
            , copied_words = [
                $crate::pack::copy::number(option_env!(concat!("FIXEL_COPY_START_", stringify!($name)))),
                $crate::pack::copy::number(option_env!(concat!("FIXEL_COPY_LEN_", stringify!($name))))
            ]
            , one_buffer = option_env!(concat!("FIXEL_ONE_BUFFER_", stringify!($name))).is_some()
            , constants = concat!(env!("OUT_DIR"), "/", stringify!($name), ".rs")
        );
    };
    (
        $visibility:vis mod $name:ident = $path:expr
        $(, rows = $rows:expr)? $(, styles = $styles:expr)?
        $(, spare_objects = $spare:expr $(, spare_meshlets = $meshlets:expr)?)?
        $(, copied_words = $copied:expr)? $(, one_buffer = $one_buffer:expr)? $(, constants = $constants:expr)? $(,)?
    ) => {
        /// A baked scene, and all that drawing it takes.
        #[allow(dead_code, unused_imports, clippy::module_inception)]
        $visibility mod $name {
            // The options may name the caller's constants and imports.
            use super::*;

            const PACK_BYTES: &[u8] = include_bytes!($path);
            static PACK_WORDS: [u32; PACK_BYTES.len() / 4] =
                $crate::pack::include::words::<{ PACK_BYTES.len() / 4 * 4 }, _>(PACK_BYTES);
            // The start and the length of the words that the build script chose for RAM.
            const COPIED: [usize; 2] = [$($copied,)? [0; 2]][0];
            static COPIED_WORDS: [u32; COPIED[1]] = $crate::pack::copy::words(&PACK, COPIED[0]);
            const BAND_ROWS: u16 = [$($rows,)? $crate::pack::include::rows(None)][0];
            const LINKED_STYLES: u64 = PACK.styles()$(.with($styles))?.bits();
            const _: () = assert!(BAND_ROWS > 0, "a band needs at least one row");

            /// The pack, in flash.
            pub const PACK: $crate::pack::Pack<'static> = $crate::pack::include::checked(&PACK_WORDS);
            /// The precision that the pack was baked in.
            pub type Precision =
                <$crate::pack::include::Baked<{ PACK.is_fine() }, { PACK.is_wide() }> as $crate::pack::include::Choice>::Precision;
            /// An entry of the depth buffer.
            pub type Depth = <Precision as $crate::Precision>::Depth;
            /// Draws in the pack's size and format.
            pub const RENDERER: $crate::Renderer<Precision> =
                $crate::Renderer::with_styles::<LINKED_STYLES>(PACK.width(), PACK.height(), PACK.format());
            /// The entries in a band's colour buffer.
            pub const COLOR_LEN: usize = RENDERER.color_len(BAND_ROWS);
            /// The entries in a band's depth buffer.
            pub const DEPTH_LEN: usize = RENDERER.depth_len(BAND_ROWS);
            /// What a frame works in, besides colour and depth.
            pub type Scratch = $crate::Scratch<Precision, [$crate::Extent; EXTENTS]>;
            const LENS: [usize; 2] =
                if [$($one_buffer,)? false][0] { [RENDERER.one_buffer_len(BAND_ROWS), 0] } else { [COLOR_LEN, DEPTH_LEN] };
            /// Scratch, colour and depth.
            pub type Memory = $crate::Memory<Precision, EXTENTS, { LENS[0] }, { LENS[1] }>;
            /// Tells what changed from one frame to the next.
            pub type Changes = $crate::Changes<'static, SCENE_LEN, { PACK.light_count() }>;

            /// The words that `Scene::posed` takes for the objects that move.
            pub const POSE_WORDS: usize = PACK.pose_words();

            use $crate::animation::{Clip as ClipName, Part as PartName};
            use $crate::pack::Model as ModelName;
            $(include!($constants);)?

            /// The actor of each object that has an `animation` in the scene file, in their order.
            ///
            /// # Errors
            /// The pack is damaged.
            pub fn actors() -> ::core::result::Result<$crate::pack::include::Actors<{ PACK.actor_count() }>, $crate::Error> {
                $crate::pack::include::actors(&PACK)
            }

            /// The index of the object of this name. In a `const`, a wrong name fails the build.
            pub const fn object(name: &str) -> usize {
                PACK.find_object(name).expect("no object has this name")
            }

            /// The same for a model of the library.
            pub const fn model(name: &str) -> ModelName {
                PACK.find_model(name).expect("the library has no model of this name")
            }

            /// The same for a part.
            pub const fn part(name: &str) -> PartName {
                PACK.find_part(name).expect("no model has a part of this name")
            }

            /// The same for a clip.
            pub const fn clip(name: &str) -> ClipName {
                PACK.find_clip(name).expect("no model has a clip of this name")
            }

            $crate::scene_items!($($spare $(, $meshlets)?)?);

            /// The scene as it was baked.
            ///
            /// # Errors
            /// The pack is damaged.
            pub fn scene() -> ::core::result::Result<Scene, $crate::Error> {
                let mut scene = read_scene();
                if COPIED[1] > 0 {
                    for scene in scene.iter_mut() {
                        $crate::pack::copy::use_copy(&mut scene.objects, &PACK, COPIED[0], &COPIED_WORDS);
                    }
                }
                scene
            }
        }
    };
}

/// What an included pack's scene is: one that holds the pack's objects, or one with a pool.
#[doc(hidden)]
#[macro_export]
macro_rules! scene_items {
    () => {
        const SCENE_LEN: usize = PACK.object_count();
        /// The extents that a frame takes.
        pub const EXTENTS: usize = PACK.extent_count();
        /// Holds the pack's objects and lights.
        pub type Scene = $crate::scene::SceneOf<'static, SCENE_LEN, { PACK.light_count() }>;

        /// The scene, if it is small enough for the compiler to read.
        #[allow(long_running_const_eval)]
        pub const SCENE: ::core::option::Option<Scene> = $crate::pack::include::scene(&PACK);

        #[inline(always)]
        fn read_scene() -> ::core::result::Result<Scene, $crate::Error> {
            if const { $crate::pack::include::is_small(&PACK) } {
                SCENE.ok_or($crate::Error::Damaged)
            } else {
                Scene::from_pack(&PACK)
            }
        }
    };
    ($spare:expr $(, $meshlets:expr)?) => {
        const SCENE_LEN: usize = PACK.pool_len($spare);
        const SPAWNED_MESHLETS: usize = [$($meshlets,)? PACK.most_meshlets($spare)][0];
        /// The extents that a frame takes, however full the scene is.
        pub const EXTENTS: usize = PACK.pool_extent_count($spare, SPAWNED_MESHLETS);
        /// Holds the pack's placed objects and its lights, and has room to spawn models.
        pub type Scene = $crate::scene::PoolScene<'static, SCENE_LEN, { PACK.light_count() }>;

        #[inline(always)]
        fn read_scene() -> ::core::result::Result<Scene, $crate::Error> {
            Scene::with_room(&PACK, SPAWNED_MESHLETS)
        }
    };
}

/// Names a precision by a constant.
pub struct Baked<const FINE: bool, const WIDE: bool>;

/// The precision that a [`Baked`] names.
pub trait Choice {
    /// [`Fast`], [`Wide`] or [`Fine`].
    type Precision: Precision;
}

impl Choice for Baked<false, false> {
    type Precision = Fast;
}

impl Choice for Baked<false, true> {
    type Precision = Wide;
}

impl Choice for Baked<true, false> {
    type Precision = Fine;
}

/// The height of a band, from what the build script `asked` for.
pub const fn rows(asked: Option<&str>) -> u16 {
    if let Some(digits) = asked
        && let Ok(rows) = u16::from_str_radix(digits, 10)
    {
        return rows;
    }
    16
}

/// The first `BYTES` bytes as words, which unlike included bytes are aligned.
pub const fn words<const BYTES: usize, const WORDS: usize>(bytes: &[u8]) -> [u32; WORDS] {
    match bytes.first_chunk::<BYTES>() {
        Some(bytes) => bytemuck::must_cast(*bytes),
        None => [0; WORDS],
    }
}

/// The pack, or a compile error.
pub const fn checked(words: &[u32]) -> Pack<'_> {
    sound(Pack::new(words))
}

/// Whether the compiler is to read the pack's scene. More objects would take more flash than the code that reads
/// them, and more meshlets would add seconds to each build.
pub const fn is_small(pack: &Pack<'_>) -> bool {
    pack.object_count() <= 16
        && pack.extent_count().saturating_sub(pack.object_count()) <= 2048
        && !pack.styles().contains(Styles::LEVELS)
}

/// The scene of a small pack with these numbers of objects and lights, or a compile error.
pub const fn scene<'a, const OBJECTS: usize, const LIGHTS: usize>(
    pack: &Pack<'a>,
) -> Option<SceneOf<'a, OBJECTS, LIGHTS>> {
    if !is_small(pack) {
        return None;
    }
    let (mut objects, mut lights, mut index) = ([NO_OBJECT; OBJECTS], [NO_LIGHT; LIGHTS], 0);
    while index < OBJECTS || index < LIGHTS {
        if index < OBJECTS {
            objects[index] = sound(pack.object(index));
        }
        if index < LIGHTS {
            lights[index] = sound(pack.light(index));
        }
        index += 1;
    }
    let (camera, look) = sound(pack.setting());
    Some(Scene {
        camera,
        objects: heapless::Vec::from_array(objects),
        lights: heapless::Vec::from_array(lights),
        look,
    })
}

/// A list of actors.
pub type Actors<const COUNT: usize> = heapless::Vec<crate::animation::Actor<'static>, COUNT>;

/// Those of a pack that has `COUNT`.
pub fn actors<const COUNT: usize>(pack: &Pack<'static>) -> Result<Actors<COUNT>, Error> {
    let mut actors = Actors::new();
    pack.actors().try_for_each(|actor| actors.push(actor?).map_err(|_| Error::Damaged))?;
    Ok(actors)
}

const fn sound<T: Copy>(read: Result<T, Error>) -> T {
    match read {
        Ok(value) => value,
        Err(Error::NewerPack { .. }) => panic!("the included pack needs a newer Fixel"),
        Err(_) => panic!("the included file is damaged or is not a pack: bake it again"),
    }
}
