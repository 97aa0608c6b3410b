//! Packs, and the scenes that are opened from them.

use core::ffi::{c_char, c_void};
use core::fmt::{self, Write};

use fixel_core::asset::Mesh;
use fixel_core::error::Buffer;
use fixel_core::pack::Pack;
use fixel_core::pixel::Color;
use fixel_core::prebuilt::Assembly;
use fixel_core::scene::{Light, Material, Object, Pool, Scene, Slot};
use fixel_core::{Error, Extent, Fast, Fine, Precision, Renderer, Styles, Wide, Workspace};

use crate::code::{fixel_code, fixel_piece};
use crate::drawer::{Drawer, DrawerOf, Shot};
use crate::math::fixel_fx;
use crate::memory::{ALIGNMENT, Arena, buffer, change, list, out, read};
use crate::status::fixel_status::{self, *};
use crate::status::{Failure, message, status_of};

/// A pack, and the code that draws it. `fixel bake -o ship.c` defines one. For a pack that is loaded at run time, set
/// `data`, `bytes` and `code`, and leave the rest zero.
#[repr(C)]
pub struct fixel_pack {
    /// Aligned to 4 bytes. It is read in place, for as long as a scene of it is used.
    pub(crate) data: *const c_void,
    /// The length of `data`.
    pub(crate) bytes: usize,
    /// Such as `&fixel_all_code`.
    pub(crate) code: *const fixel_code,
    /// For `fixel bake`: what `fixel_fast_code` and its like draw with.
    pub(crate) pieces: *const *const fixel_piece,
    /// The length of `pieces`.
    pub(crate) piece_count: usize,
    /// The styles that those pieces draw.
    pub(crate) styles: u64,
}

/// What a scene can hold besides its pack's own. Where one is asked for, null means none.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct fixel_room {
    /// For `fixel_spawn`. A copy takes one for each of its materials and children.
    objects: u32,
    /// For spawned copies and live data.
    meshlets: u32,
    /// For `fixel_set_lights`.
    lights: u32,
}

/// What a pack holds, and the memory that drawing it takes.
#[repr(C)]
pub struct fixel_info {
    /// The picture's, in pixels.
    width: u16,
    /// The picture's, in pixels.
    height: u16,
    /// The pixel format, as on the command line: 0 rgb888, 1 rgb565, 2 rgb565be, 3 rgb666, 4 gray8, 5 gray4, 6 mono,
    /// 7 mono-pages.
    format: u32,
    /// The objects that the scene starts with.
    object_count: u32,
    /// The lights that the scene starts with.
    light_count: u32,
    /// The objects that have an `animation` in the scene file.
    actor_count: u32,
    /// The length of the longest of those animations, in seconds.
    duration: fixel_fx,
    /// The length of a whole picture.
    frame_bytes: usize,
    /// For `fixel_open`.
    scene_bytes: usize,
    /// For a band's colour.
    color_bytes: usize,
    /// For a band's depth.
    depth_bytes: usize,
    /// For `fixel_draw_area`.
    workspace_bytes: usize,
    /// For `fixel_begin_posed_frame`, with an actor for each object that the scene file animates.
    pose_bytes: usize,
}

/// A scene. It lies in the memory that `fixel_open` was lent, which must not move. It needs no closing.
pub struct fixel_scene {
    pub(crate) pack: Pack<'static>,
    pub(crate) quarter_turns: u8,
    /// A frame borrows these two, so they lie apart from this, behind pointers.
    contents: *mut Contents,
    shot: *mut Shot,
    pub(crate) drawer: *mut dyn Drawer,
    has_frame: bool,
    styles: Styles,
    last_failure: Failure,
}

pub(crate) type Contents = Scene<Pool<'static, &'static mut [Object<'static>], &'static mut [Slot]>, Lights>;

/// The first `len` slots are in use.
pub(crate) struct Lights {
    pub slots: &'static mut [Light],
    pub len: usize,
}

impl AsRef<[Light]> for Lights {
    fn as_ref(&self) -> &[Light] {
        self.slots.get(..self.len).unwrap_or_default()
    }
}

pub(crate) const NO_OBJECT: Object<'static> = Object::new(Mesh::EMPTY, Material::colored(Color::WHITE));

// No target needs more than these, and the header's macros add them up.
/// A scene's own bytes, besides its workspace and its lists.
pub const FIXEL_SCENE_HEAD_BYTES: usize = 1280;
/// The bytes of an object, besides its pointers.
pub const FIXEL_OBJECT_BYTES: usize = 216;
/// The pointers in an object.
pub const FIXEL_OBJECT_POINTERS: usize = 12;
/// The bytes of a light.
pub const FIXEL_LIGHT_BYTES: usize = 56;
/// The bytes that a frame takes for each object and each meshlet.
pub const FIXEL_EXTENT_BYTES: usize = 16;
/// The bytes of a workspace in the `Fast` and `Wide` precisions.
pub const FIXEL_WORKSPACE_BYTES: usize = 4864;
/// The same in the `Fine` precision.
pub const FIXEL_FINE_WORKSPACE_BYTES: usize = 8704;

const OBJECT_BYTES: usize = FIXEL_OBJECT_BYTES + FIXEL_OBJECT_POINTERS * size_of::<usize>();

const fn fits<P: Precision>(workspace: usize) -> bool {
    let head = size_of::<(fixel_scene, Contents, Shot, DrawerOf<P>, Renderer<P>, Assembly<P>, &[Extent])>();
    // Each of the eleven things that `fixel_open` places may be followed by padding.
    head + 11 * (ALIGNMENT - 4) <= FIXEL_SCENE_HEAD_BYTES && size_of::<Workspace<P>>() <= workspace
}

// If the core's types have grown, raise the numbers above, and write the header again.
const _: () = {
    assert!(fits::<Fast>(FIXEL_WORKSPACE_BYTES) && fits::<Wide>(FIXEL_WORKSPACE_BYTES));
    assert!(fits::<Fine>(FIXEL_FINE_WORKSPACE_BYTES));
    assert!(size_of::<Object<'_>>() + size_of::<Slot>() <= OBJECT_BYTES);
    assert!(size_of::<Light>() <= FIXEL_LIGHT_BYTES && size_of::<Extent>() <= FIXEL_EXTENT_BYTES);
};

impl fixel_pack {
    #[inline(never)]
    unsafe fn checked(&self) -> Result<Pack<'static>, fixel_status> {
        read(self.data.cast::<u32>())?;
        Ok(Pack::new(list(self.data.cast(), self.bytes / 4)?)?)
    }
}

/// How many objects, lights and extents a scene has room for.
unsafe fn lengths(pack: &Pack<'_>, room: *const fixel_room) -> Result<[usize; 4], fixel_status> {
    let room = if room.is_null() { fixel_room::default() } else { *read(room)? };
    let [objects, meshlets, lights] = [room.objects, room.meshlets, room.lights].map(|count| count as usize);
    let lights = pack.light_count().saturating_add(lights);
    Ok([pack.pool_len(objects), lights, pack.pool_extent_count(objects, meshlets), meshlets])
}

/// Reads a pack's header, and works out the memory for a scene with `room` and for bands of `rows`.
///
/// The header that `fixel bake` writes has the same as constants.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_get_info(
    pack: *const fixel_pack,
    room: *const fixel_room,
    rows: u16,
    info: *mut fixel_info,
) -> fixel_status {
    status_of(|| {
        let source = read(pack)?;
        let pack = source.checked()?;
        if rows == 0 {
            return Err(FIXEL_OUT_OF_RANGE);
        }
        let [objects, lights, extents, _] = lengths(&pack, room)?;
        let (width, height, format) = (pack.width(), pack.height(), pack.format());
        let sizer = Renderer::<Fast>::with_styles::<0>(width, height, format)
            .with_room_for(pack.styles() | Styles::from_bits(source.styles));
        let workspace_bytes = if pack.is_fine() { FIXEL_FINE_WORKSPACE_BYTES } else { FIXEL_WORKSPACE_BYTES };
        let sum = |terms: &[(usize, usize)]| {
            let add = |sum: usize, &(count, each): &(usize, usize)| sum.checked_add(count.checked_mul(each)?);
            terms.iter().try_fold(0, add).ok_or(FIXEL_OUT_OF_RANGE)
        };
        if width.max(height) > Fine::MAX_SIDE {
            return Err(FIXEL_DAMAGED);
        }
        Ok(out(info)?.write(fixel_info {
            width,
            height,
            format: format as u32,
            object_count: pack.pool_len(0) as u32,
            light_count: pack.light_count() as u32,
            actor_count: pack.actor_count() as u32,
            duration: pack.duration().to_bits(),
            frame_bytes: format.frame_bytes(width.into(), height.into()),
            scene_bytes: sum(&[
                (1, FIXEL_SCENE_HEAD_BYTES + workspace_bytes),
                (objects, OBJECT_BYTES),
                (lights, FIXEL_LIGHT_BYTES),
                (extents, FIXEL_EXTENT_BYTES),
            ])?,
            color_bytes: 2 * sizer.color_len(rows),
            depth_bytes: sizer.depth_len(rows) * if pack.is_fine() || pack.is_wide() { 4 } else { 2 },
            workspace_bytes,
            pose_bytes: sum(&[(objects, OBJECT_BYTES), (pack.pose_words(), 4)])?,
        }))
    })
}

/// Checks a pack, and makes its scene in `memory`. On failure `*scene` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_open(
    pack: *const fixel_pack,
    room: *const fixel_room,
    memory: *mut c_void,
    bytes: usize,
    scene: *mut *mut fixel_scene,
) -> fixel_status {
    status_of(|| {
        let opened = out(scene)?.write(core::ptr::null_mut());
        let (source, arena) = (read(pack)?, &mut Arena::new(memory, bytes)?);
        let pack = source.checked()?;
        let [objects, lights, extents, spare_meshlets] = lengths(&pack, room)?;
        let drawer = read(source.code)?.start_for(&pack)?(source, &pack, extents, arena)?;
        let (objects, slots) = (arena.repeat(objects, &NO_OBJECT)?, arena.repeat(objects, &Slot::default())?);
        let lights = arena.repeat(lights, &Light::Ambient { color: Color::BLACK })?;
        for (slot, light) in lights.iter_mut().zip(pack.lights()) {
            *slot = light?;
        }
        let lights = Lights { slots: lights, len: pack.light_count() };
        let contents =
            arena.put(pack.scene_with(Pool::new(&pack, objects, slots, spare_meshlets)?, lights)?)?;
        let (shot, styles) = (arena.room()?.as_mut_ptr(), Styles::from_bits(source.styles));
        let last_failure = FIXEL_OK.into();
        let scene = fixel_scene {
            pack,
            quarter_turns: 0,
            contents,
            shot,
            drawer,
            has_frame: false,
            styles,
            last_failure,
        };
        *opened = arena.put(scene)?;
        Ok(())
    })
}

/// Writes why the last call that failed on this scene did so: which styles are not linked, say, or how long a buffer
/// must be. The text is cut to `bytes`, and ends with a zero. Functions that take a const scene leave no record.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_last_error(
    scene: *const fixel_scene,
    text: *mut c_char,
    bytes: usize,
) -> fixel_status {
    struct Text<'a>(&'a mut [u8]);

    impl Write for Text<'_> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            for byte in text.bytes() {
                *self.0.split_off_first_mut().ok_or(fmt::Error)? = byte;
            }
            Ok(())
        }
    }

    status_of(|| {
        let text = buffer::<u8>(text.cast(), bytes)?;
        text.fill(0);
        let (text, scene) = (&mut Text(text.split_last_mut().ok_or(FIXEL_MEMORY_TOO_SMALL)?.1), read(scene)?);
        let brief = message(scene.last_failure.status() as u32).to_str().unwrap_or_default();
        _ = match scene.last_failure {
            // Code in pieces also names the shading of the object that it cannot draw.
            Failure::Core(Error::StyleNotLinked(styles)) if !scene.styles.contains(styles) => {
                write!(text, "{}", Error::StyleNotLinked(styles.without(scene.styles)))
            }
            // The core counts entries, and names the options of `include_pack!`.
            Failure::Core(Error::TooSmall { buffer: buffer @ (Buffer::Color | Buffer::Depth), needed }) => {
                let is_deep = buffer == Buffer::Depth && (scene.pack.is_fine() || scene.pack.is_wide());
                write!(text, "{brief}: it needs {} bytes", needed.saturating_mul(if is_deep { 4 } else { 2 }))
            }
            Failure::Core(Error::TooSmall { .. } | Error::SceneFull(_)) | Failure::Status(_) => {
                text.write_str(brief)
            }
            Failure::Core(error) => write!(text, "{error}"),
        };
        Ok(())
    })
}

/// Runs the body of a function, and keeps its error for `fixel_last_error`.
#[inline(always)]
pub(crate) unsafe fn with_scene<T>(
    scene: *mut fixel_scene,
    body: impl FnOnce(&mut fixel_scene) -> Result<T, Failure>,
) -> fixel_status {
    match change(scene) {
        Ok(scene) => body(scene).map_or_else(|failure| scene.fail(failure), |_| FIXEL_OK),
        Err(status) => status,
    }
}

impl fixel_scene {
    #[inline(never)]
    fn fail(&mut self, failure: Failure) -> fixel_status {
        if failure.status() != FIXEL_NONE {
            self.last_failure = failure;
        }
        failure.status()
    }

    pub(crate) fn contents(&self) -> &Contents {
        // SAFETY: they change only through `&mut self`.
        unsafe { &*self.contents }
    }

    /// Ends the frame, which borrows the contents.
    #[inline(never)]
    pub(crate) fn edit(&mut self) -> &mut Contents {
        self.has_frame = false;
        // SAFETY: once the frame has ended, nothing else points at them.
        unsafe {
            (*self.drawer).end();
            &mut *self.contents
        }
    }

    pub(crate) fn object(&self, index: u32) -> Result<&Object<'static>, fixel_status> {
        self.contents().objects.get(index as usize).ok_or(FIXEL_NOT_FOUND)
    }

    pub(crate) fn edit_object(&mut self, index: u32) -> Result<&mut Object<'static>, fixel_status> {
        self.object(index)?;
        self.edit().objects.get_mut(index as usize).ok_or(FIXEL_NOT_FOUND)
    }

    /// Begins a frame of the scene's own objects, or of `posed` ones.
    #[inline(never)]
    pub(crate) unsafe fn begin(&mut self, posed: Option<&'static [Object<'static>]>) -> Result<(), Failure> {
        self.edit();
        let Scene { camera, objects, lights, look } = &*self.contents;
        let objects = posed.unwrap_or(objects);
        self.shot.write(Scene { camera: *camera, objects, lights: lights.as_ref(), look: *look });
        (*self.drawer).begin(&*self.shot, self.quarter_turns)?;
        self.has_frame = true;
        Ok(())
    }

    /// What shows: the frame's objects, which may be posed, or else the scene's own.
    pub(crate) fn shown(&self) -> Scene<&[Object<'static>], ()> {
        let Scene { camera, objects, look, .. } = self.contents();
        // SAFETY: `begin` wrote the shot.
        let objects = if self.has_frame { unsafe { (*self.shot).objects } } else { objects };
        Scene { camera: *camera, objects, lights: (), look: *look }
    }
}
