//! Random scenes, through the bake, against the `f64` reference.

use fixel_host::reference;
use fixel_host::world::World;
use glam::DVec3;

use crate::canvas::{Mode, Pixel};
use crate::runner::{Bound, check};
use crate::sketch::Sketch;

/// One step of a 5-bit channel, in levels of 255, with the reference's own rounding.
pub const FIVE_BIT_STEP: f64 = 9.0;

/// The reference renderer's picture.
pub struct Expected {
    size: [usize; 2],
    pixels: Vec<u8>,
}

impl Expected {
    pub fn of(world: &World) -> Self {
        Self { size: [world.width, world.height], pixels: reference::render(world, 0, 1, Some(1)) }
    }

    fn color(&self, x: usize, y: usize) -> DVec3 {
        DVec3::from([0, 1, 2].map(|channel| self.pixels[(y * self.size[0] + x) * 3 + channel].into()))
    }

    /// How many levels `color` is off, beyond `share` of the way to the pixel's neighbours.
    pub fn error(&self, at: Pixel, color: [u8; 3], share: f64) -> f64 {
        let ([x, y], color) = (at.map(usize::from), DVec3::from(color.map(f64::from)));
        let near = |at: usize, side: usize| at.saturating_sub(1)..side.min(at + 2);
        let (own, mut contrast) = (self.color(x, y), DVec3::ZERO);
        for y in near(y, self.size[1]) {
            near(x, self.size[0]).for_each(|x| contrast = contrast.max((self.color(x, y) - own).abs()));
        }
        ((color - own).abs() - (contrast * share).floor()).max_element().max(0.0)
    }
}

fn random_scenes_match_the_reference(mode: Mode, levels: f64, share: f64) {
    let bound = Bound::new(format!("{}: share of a scene's pixels over {levels} levels", mode.name()), share);
    check(250, Sketch::any(), |sketch| {
        let world = sketch.world();
        let (picture, expected) = (mode.draw(&world), Expected::of(&world));
        let wrong: Vec<_> =
            picture.pixels().filter(|&at| expected.error(at, picture.color(at), 1.0) > levels).collect();
        let first =
            wrong.first().map(|&at| (at, picture.color(at), expected.color(at[0].into(), at[1].into())));
        bound.holds(wrong.len() as f64 / (world.width * world.height) as f64, first)
    });
}

#[test]
fn fast_scenes_match_the_reference() {
    random_scenes_match_the_reference(Mode::FAST, FIVE_BIT_STEP, 0.005);
}

#[test]
fn fine_scenes_match_the_reference() {
    random_scenes_match_the_reference(Mode::FINE, 2.0, 0.001);
}
