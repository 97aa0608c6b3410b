//! Hides a scene's precision, and keeps its frame from one call to the next.

use fixel_core::scene::{Light, Object, Scene};
use fixel_core::{Band, Extent, Frame, Precision, Rect, Renderer, Scratch, Workspace};

use crate::frame::fixel_buffers;
use crate::memory::{Arena, buffer};
use crate::status::Failure;
use crate::status::fixel_status::{self, FIXEL_NO_FRAME};

/// What a frame draws.
pub(crate) type Shot = Scene<&'static [Object<'static>], &'static [Light]>;

pub(crate) trait Drawer {
    /// `shot` and its lists must not change until [`Drawer::end`].
    unsafe fn begin(&mut self, shot: &'static Shot, quarter_turns: u8) -> Result<(), Failure>;

    fn end(&mut self);

    unsafe fn next_band(&mut self, buffers: &fixel_buffers) -> Result<Option<Band<'static>>, Failure>;

    unsafe fn draw(
        &self,
        area: Rect,
        workspace: Arena,
        buffers: &fixel_buffers,
    ) -> Result<Band<'static>, Failure>;
}

/// The frame borrows the other two, so they lie apart from it, behind pointers.
pub(crate) struct DrawerOf<P: Precision> {
    renderer: *mut Renderer<P>,
    scratch: *mut Scratch<P, &'static mut [Extent]>,
    frame: Option<Frame<'static, P>>,
}

pub(crate) fn drawer<P: Precision>(
    renderer: Renderer<P>,
    extents: usize,
    arena: &mut Arena,
) -> Result<*mut dyn Drawer, fixel_status> {
    let extents = arena.repeat(extents, &Extent::EMPTY)?;
    let (renderer, scratch) = (arena.put(renderer)?, arena.room()?.write(Scratch::with_extents(extents)));
    Ok(arena.put(DrawerOf { renderer, scratch, frame: None })?)
}

impl<P: Precision> Drawer for DrawerOf<P> {
    unsafe fn begin(&mut self, shot: &'static Shot, quarter_turns: u8) -> Result<(), Failure> {
        self.frame = None;
        *self.renderer = (*self.renderer).turned(quarter_turns);
        self.frame = Some((*self.renderer).frame(shot, &mut *self.scratch)?);
        Ok(())
    }

    fn end(&mut self) {
        self.frame = None;
    }

    unsafe fn next_band(&mut self, buffers: &fixel_buffers) -> Result<Option<Band<'static>>, Failure> {
        let (color, depth) = slices::<P>(buffers)?;
        Ok(self.frame.as_mut().ok_or(FIXEL_NO_FRAME)?.next_band(color, not_empty(depth)?)?)
    }

    unsafe fn draw(
        &self,
        area: Rect,
        mut workspace: Arena,
        buffers: &fixel_buffers,
    ) -> Result<Band<'static>, Failure> {
        let ((color, depth), workspace) = (slices::<P>(buffers)?, workspace.room()?.write(Workspace::new()));
        Ok(self.frame.as_ref().ok_or(FIXEL_NO_FRAME)?.plan().draw(
            area,
            workspace,
            color,
            not_empty(depth)?,
        )?)
    }
}

#[inline(never)]
unsafe fn slices<P: Precision>(
    buffers: &fixel_buffers,
) -> Result<(&'static mut [u16], &'static mut [P::Depth]), fixel_status> {
    let &fixel_buffers { color, color_bytes, depth, depth_bytes } = buffers;
    let apart = color.addr().wrapping_sub(depth.addr()) >= depth_bytes
        && depth.addr().wrapping_sub(color.addr()) >= color_bytes;
    if !apart && !color.is_null() && !depth.is_null() {
        return Err(fixel_status::FIXEL_OVERLAP);
    }
    Ok((buffer(color, color_bytes)?, buffer(depth, depth_bytes)?))
}

/// The core keeps depth in the colour buffer if it gets none. Refusing that here keeps its code out of C programs.
#[inline(always)]
fn not_empty<T>(depth: &mut [T]) -> Result<&mut [T], Failure> {
    if depth.is_empty() { Err(fixel_status::FIXEL_DEPTH_TOO_SMALL.into()) } else { Ok(depth) }
}
