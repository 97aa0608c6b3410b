//! Random scenes, through the bake, against the `f64` reference.

use fixel::Rect;
use fixel_host::world::World;
use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;

use crate::canvas::{Mode, Picture, unpack};
use crate::compare::{Expected, FIVE_BIT_STEP, Tolerance};
use crate::random_scene::RandomScene;
use crate::runner::{Bound, check};

/// `roundings` is how many times a pixel is rounded to its format: 2 if it is drawn and then blended.
pub fn tolerance(mode: Mode, world: &World, roundings: f64) -> Tolerance {
    let levels = mode.pick(FIVE_BIT_STEP * roundings, 1.0 + roundings);
    let tolerance = Tolerance { levels, ..mode.tolerance() };
    if world.dither != Some(false) && !mode.format.is_deep() { tolerance.dithered() } else { tolerance }
}

/// Compares whole pictures with the reference, in every precision.
pub struct Comparison {
    roundings: f64,
    shares: [(Mode, Bound); 3],
}

impl Comparison {
    /// See [`tolerance`] for `roundings`.
    pub fn new(name: &str, roundings: f64) -> Self {
        let shares = [Mode::FAST, Mode::WIDE, Mode::FINE].map(|mode| {
            (
                mode,
                Bound::new(format!("{}, {name}: share of wrong pixels", mode.name()), mode.tolerance().share),
            )
        });
        Self { roundings, shares }
    }

    /// What `draw` makes in each precision is close to the reference's picture of `world`.
    pub fn accepts(
        &self,
        world: &World,
        draw: impl Fn(Mode) -> Result<Picture, TestCaseError>,
    ) -> TestCaseResult {
        let expected = Expected::of(world);
        for (mode, bound) in &self.shares {
            let colors = draw(*mode)?.colors();
            let wrong = expected.wrong_pixels(&colors, tolerance(*mode, world, self.roundings));
            bound.holds(wrong.len() as f64 / colors.len() as f64, wrong.first())?;
        }
        Ok(())
    }

    /// Whether [`Self::accepts`] would fail on this picture.
    pub fn rejects(mode: Mode, picture: &Picture, world: &World, roundings: f64) -> bool {
        let (colors, tolerance) = (picture.colors(), tolerance(mode, world, roundings));
        Expected::of(world).wrong_pixels(&colors, tolerance).len() as f64 / colors.len() as f64
            > tolerance.share
    }

    /// The core's picture of `world` is close to the reference's, and tiles of it have the same pixels as the whole.
    pub fn holds(&self, world: &World) -> TestCaseResult {
        self.accepts(world, |mode| {
            let baked = mode.bake(world);
            let (canvas, scene) = unpack(&baked);
            let (whole, [x, y]) = (canvas.draw(&scene, canvas.area())?, canvas.size.map(|side| side / 2));
            for (left, top, bottom) in [(0, y, y + 1), (x - 13, y - 20, y - 13), (5, y + 1, 2 * y)] {
                let tile = canvas.draw(&scene, Rect { left, top, right: 2 * x - 3, bottom })?;
                prop_assert_eq!(tile.first_difference(&whole), None);
            }
            Ok(whole)
        })
    }
}

#[test]
fn random_scenes_match_the_reference() {
    let comparison = Comparison::new("random scenes", 1.0);
    check(250, RandomScene::any(), |random| comparison.holds(&random.world()));
}
