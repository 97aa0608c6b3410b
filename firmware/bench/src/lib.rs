//! Draws the turntable of the meter's input pack through the public API.
//!
//! The meter's two arguments are the number of frames and the band height, where 0 is the whole frame.
#![no_std]

pub mod meter;

use fixel::math::Angle;
use fixel::pack::Pack;
use fixel::scene::{Light, Object, Scene};
use fixel::{Error, Extent, Precision, Rect, Renderer, Workspace};
use meter::Ram;

/// Runs `draw` on the input pack, and ends the run.
#[inline(always)]
pub fn run(draw: impl FnOnce(&Pack<'static>) -> Result<(), Error>) -> ! {
    meter::exit(Pack::new(meter::input()).and_then(|pack| draw(&pack)).is_err().into())
}

type Loaded = Scene<&'static mut [Object<'static>], &'static mut [Light]>;

/// Counts all that each frame needs, and emits its bytes.
#[inline(never)]
pub fn turntable<P: Precision>(pack: &Pack<'static>, renderer: &Renderer<P>) -> Result<(), Error> {
    let (frames, rows) = (meter::argument(0), meter::argument(1));
    let rows = u16::try_from(rows).ok().filter(|&rows| rows > 0).unwrap_or(pack.height()).min(pack.height());
    // SAFETY: this is the only `Ram`. Colour and depth are integers, and a new workspace is all zeros.
    let (mut ram, color, depth, workspace);
    unsafe {
        ram = Ram::new();
        (color, depth) = (ram.buffer(renderer.color_len(rows)), ram.buffer(renderer.depth_len(rows)));
        workspace = ram.zeroed::<Workspace<P>>();
    }
    let extents = ram.list(pack.extent_count(), core::iter::repeat(Ok(Extent::EMPTY)))?;
    // Scene and plan are borrowed where they are. Moving one out of its `Result` would double its stack.
    let mut scene = load(pack, &mut ram);
    let scene = scene.as_mut().map_err(|error| *error)?;

    for frame in 0..frames {
        meter::start();
        pack.turn(scene.objects, Angle::of_turn(frame, frames));
        let plan = renderer.plan(scene, extents);
        let plan = plan.as_ref().map_err(|error| *error)?;
        let mut area = Rect { bottom: 0, ..plan.area() };
        while area.bottom < plan.area().bottom {
            area = Rect {
                top: area.bottom,
                bottom: area.bottom.saturating_add(rows).min(plan.area().bottom),
                ..area
            };
            meter::emit(plan.draw(area, workspace, color, depth)?.into_bytes());
        }
        meter::finish_frame();
    }
    Ok(())
}

/// Its own function, so that its stack is free again for drawing.
#[inline(never)]
pub fn load(pack: &Pack<'static>, ram: &mut Ram) -> Result<Loaded, Error> {
    let objects = ram.list(pack.object_count(), pack.objects())?;
    pack.scene_with(objects, ram.list(pack.light_count(), pack.lights())?)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    meter::exit(101)
}
