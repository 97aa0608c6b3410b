//! Draws the clips or the turntable of the meter's input pack through the public API.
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

/// Counts all that each frame of a turntable needs, and emits its bytes.
#[inline(never)]
pub fn turntable<P: Precision>(pack: &Pack<'static>, renderer: &Renderer<P>) -> Result<(), Error> {
    draw_frames(pack, renderer, |scene, _, [frame, frames]| {
        pack.turn(scene.objects, Angle::of_turn(frame, frames));
        Ok(())
    })
}

/// The same for frames that run through the pack's longest clip.
#[inline(never)]
pub fn clips<P: Precision>(pack: &Pack<'static>, renderer: &Renderer<P>) -> Result<(), Error> {
    let mut lasting = None;
    draw_frames(pack, renderer, |scene, ram, [frame, frames]| {
        let (objects, actors) = match &mut lasting {
            Some(lasting) => lasting,
            none => {
                let objects =
                    ram.list(scene.objects.len(), scene.objects.iter().copied().map(Ok::<_, Error>))?;
                none.insert((objects, ram.list(pack.actor_count(), pack.actors())?))
            }
        };
        actors.iter_mut().for_each(|actor| actor.seek(pack.frame_time(frame, frames)));
        scene.objects.copy_from_slice(objects);
        // SAFETY: words are integers, and the last frame's meshes, which lay in the same ones, have just been dropped.
        let words = unsafe { core::ptr::read(ram).buffer(pack.pose_words()) };
        fixel::animation::pose(scene.objects, &**actors, words)
    })
}

/// `prepare` changes the scene for a frame. It gets the spare RAM, and the frame's number and the number of frames.
#[inline(always)]
fn draw_frames<P: Precision>(
    pack: &Pack<'static>,
    renderer: &Renderer<P>,
    mut prepare: impl FnMut(&mut Loaded, &mut Ram, [u32; 2]) -> Result<(), Error>,
) -> Result<(), Error> {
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
        prepare(scene, &mut ram, [frame, frames])?;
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
