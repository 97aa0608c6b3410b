//! Error codes and their messages.

use core::ffi::c_char;

use fixel_core::Error;
use fixel_core::error::Buffer;

/// What a function did. Unless it says otherwise, one that fails has changed nothing.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum fixel_status {
    /// It worked.
    FIXEL_OK = 0,
    /// No error: the frame has no more bands, or a ray hit nothing.
    FIXEL_NONE = 1,
    /// A pointer is null.
    FIXEL_NULL_POINTER = 2,
    /// A pointer is not aligned.
    FIXEL_MISALIGNED = 3,
    /// Lent memory is too short.
    FIXEL_MEMORY_TOO_SMALL = 4,
    /// The colour buffer is too short.
    FIXEL_COLOR_TOO_SMALL = 5,
    /// The depth buffer is too short.
    FIXEL_DEPTH_TOO_SMALL = 6,
    /// The data is not a pack, or is damaged.
    FIXEL_DAMAGED = 7,
    /// The pack needs a newer library.
    FIXEL_NEWER_PACK = 8,
    /// The scene needs drawing code that is not linked.
    FIXEL_NOT_LINKED = 9,
    /// A number is out of range.
    FIXEL_OUT_OF_RANGE = 10,
    /// There is no such object, light, part, clip, model or copy.
    FIXEL_NOT_FOUND = 11,
    /// The scene's `fixel_room` is used up.
    FIXEL_NO_ROOM = 12,
    /// No frame has begun since the scene last changed.
    FIXEL_NO_FRAME = 13,
    /// The scene cannot be drawn, or an object does not suit the call.
    FIXEL_INVALID = 14,
    /// The colour and depth buffers overlap.
    FIXEL_OVERLAP = 15,
}
use fixel_status::*;

/// One sentence on a status. It is never null, and lasts for good. `fixel_last_error` may say more.
#[unsafe(no_mangle)]
pub extern "C" fn fixel_status_message(status: u32) -> *const c_char {
    message(status).as_ptr()
}

pub(crate) fn message(status: u32) -> &'static core::ffi::CStr {
    let messages = [
        c"no error",
        c"there is none",
        c"a pointer is null",
        c"a pointer is misaligned: declare memory and buffers as arrays of fixel_word",
        c"the memory is too small",
        c"the colour buffer is too small",
        c"the depth buffer is too small",
        c"the data is damaged, or was not made by Fixel",
        c"the pack needs a newer Fixel",
        c"the scene needs drawing code that is not linked: bake it with --styles, or name other code",
        c"a number is out of range",
        c"there is no such object, light, part, clip, model or copy",
        c"the scene has no room for it: open it with a larger fixel_room",
        c"no frame has begun since the scene last changed: call fixel_begin_frame",
        c"the scene cannot be drawn, or the object does not suit the call",
        c"the colour and depth buffers overlap",
    ];
    messages.get(status as usize).unwrap_or(&c"not a status of Fixel's")
}

impl From<Error> for fixel_status {
    #[inline(never)]
    fn from(error: Error) -> Self {
        match error {
            Error::TooSmall { buffer: Buffer::Color, .. } => FIXEL_COLOR_TOO_SMALL,
            Error::TooSmall { buffer: Buffer::Depth, .. } => FIXEL_DEPTH_TOO_SMALL,
            Error::TooSmall { buffer: Buffer::Extents, .. } | Error::SceneFull(_) => FIXEL_NO_ROOM,
            Error::TooSmall { .. } => FIXEL_MEMORY_TOO_SMALL,
            Error::OutOfRange(_) => FIXEL_OUT_OF_RANGE,
            Error::Damaged => FIXEL_DAMAGED,
            Error::NewerPack { .. } => FIXEL_NEWER_PACK,
            Error::StyleNotLinked(_) => FIXEL_NOT_LINKED,
            Error::Missing(_) => FIXEL_NOT_FOUND,
            Error::MeshChanged => FIXEL_NO_FRAME,
            _ => FIXEL_INVALID,
        }
    }
}

/// Why a call failed: this crate's own checks give only a status.
#[derive(Clone, Copy)]
pub(crate) enum Failure {
    Status(fixel_status),
    Core(Error),
}

impl Failure {
    pub fn status(self) -> fixel_status {
        match self {
            Self::Status(status) => status,
            Self::Core(error) => error.into(),
        }
    }
}

impl From<fixel_status> for Failure {
    fn from(status: fixel_status) -> Self {
        Self::Status(status)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Core(error)
    }
}

/// Runs the body of a function that has no scene to keep its error in.
#[inline(always)]
pub(crate) fn status_of<T>(body: impl FnOnce() -> Result<T, fixel_status>) -> fixel_status {
    body().err().unwrap_or(FIXEL_OK)
}
