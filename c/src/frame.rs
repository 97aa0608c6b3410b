//! Frames and their bands.

use core::ffi::c_void;

use fixel_core::{Band, Rect};

use crate::memory::{Arena, out, read};
use crate::scene::{fixel_scene, with_scene};
use crate::status::fixel_status::{self, FIXEL_NONE};
use crate::status::{Failure, status_of};

/// What a band is drawn in. Longer buffers give taller bands, which is faster. They may differ from band to band, so
/// that DMA can send one while the next is drawn.
#[repr(C)]
pub struct fixel_buffers {
    /// Ends up holding the band's pixels. Declare both buffers as arrays of `fixel_word`.
    pub(crate) color: *mut c_void,
    /// The length of `color`.
    pub(crate) color_bytes: usize,
    /// Only needed during the call.
    pub(crate) depth: *mut c_void,
    /// The length of `depth`.
    pub(crate) depth_bytes: usize,
}

/// A rectangle of the picture, in pixels from its top left corner.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct fixel_area {
    x: u16,
    y: u16,
    width: u16,
    height: u16,
}

/// A drawn rectangle.
#[repr(C)]
pub struct fixel_band {
    /// Where it goes.
    area: fixel_area,
    /// In the pack's format, row by row from the top. It is the start of the colour buffer.
    pub(crate) pixels: *mut u8,
    /// The length of `pixels`.
    pub(crate) bytes: usize,
}

/// Checks the scene and plans a frame of it. Any change to the scene ends the frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_begin_frame(scene: *mut fixel_scene) -> fixel_status {
    with_scene(scene, |scene| scene.begin(None))
}

/// Draws as many of the frame's remaining rows as the buffers hold. Returns `FIXEL_NONE` once all are drawn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_next_band(
    scene: *mut fixel_scene,
    buffers: *const fixel_buffers,
    band: *mut fixel_band,
) -> fixel_status {
    with_scene(scene, |scene| {
        let (buffers, band) = (read(buffers)?, out(band)?);
        Ok(band.write(finish((*scene.drawer).next_band(buffers)?.ok_or(FIXEL_NONE)?, buffers)))
    })
}

/// Draws any rectangle of the frame. Several cores may call this at once, each with its own buffers and its own
/// `workspace` of `fixel_info.workspace_bytes`, while no other function is called on the scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_draw_area(
    scene: *const fixel_scene,
    area: fixel_area,
    workspace: *mut c_void,
    workspace_bytes: usize,
    buffers: *const fixel_buffers,
    band: *mut fixel_band,
) -> fixel_status {
    status_of(|| {
        let (scene, workspace) = (read(scene)?, Arena::new(workspace, workspace_bytes)?);
        let (buffers, band, fixel_area { x, y, width, height }) = (read(buffers)?, out(band)?, area);
        let area = Rect { left: x, top: y, right: x.saturating_add(width), bottom: y.saturating_add(height) };
        Ok(band
            .write(finish((*scene.drawer).draw(area, workspace, buffers).map_err(Failure::status)?, buffers)))
    })
}

/// Turns the picture clockwise on the panel, at no cost. Its width and height stay the panel's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_set_quarter_turns(scene: *mut fixel_scene, quarter_turns: u8) -> fixel_status {
    with_scene(scene, |scene| {
        scene.edit();
        scene.quarter_turns = quarter_turns;
        Ok(())
    })
}

#[inline(never)]
fn finish(band: Band<'_>, buffers: &fixel_buffers) -> fixel_band {
    let area = band.area();
    let area = fixel_area { x: area.left, y: area.top, width: area.width(), height: area.height() };
    fixel_band { area, bytes: band.into_bytes().len(), pixels: buffers.color.cast() }
}
