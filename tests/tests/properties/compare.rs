//! Compares a picture with the `f64` reference. The fixtures' tests use this file too.
//!
//! A pixel is right if it is within a few levels of the reference. It is also right if it is a tie: the reference
//! itself gives that colour when it is perturbed by no more than the renderer's stated error bounds. Nothing else
//! is forgiven, so a missing line or outline counts in full.

use std::collections::BTreeSet;

use fixel_host::reference::{self, Perturbation};
use fixel_host::world::World;
use glam::{DVec2, DVec3, U8Vec3};

/// One step of a 5-bit channel in levels of 255, rounded up.
pub const FIVE_BIT_STEP: f64 = 9.0;

/// The side of the dither pattern, in pixels.
const TILE: usize = 4;

/// The largest [`Perturbation`] that a precision's error bounds allow, in either direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ties {
    pub pixels: f64,
    pub subpixels: Option<f64>,
    pub texels: f64,
    pub mip_level: f64,
    pub cosine: f64,
    pub outline: f64,
}

impl Ties {
    pub const NONE: Self =
        Self { pixels: 0.0, subpixels: None, texels: 0.0, mip_level: 0.0, cosine: 0.0, outline: 0.0 };

    fn halved(self) -> Self {
        let [pixels, texels, mip_level, cosine, outline] =
            [self.pixels, self.texels, self.mip_level, self.cosine, self.outline].map(|error| error / 2.0);
        Self { pixels, texels, mip_level, cosine, outline, ..self }
    }

    /// Eight corners of the range of errors, chosen so that any two errors meet with every pair of signs. Then
    /// snapped vertices alone, and no error at all.
    fn perturbations(self) -> Vec<Perturbation> {
        let diagonals = [[1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]].map(DVec2::from);
        let cases = [1.0, -1.0].into_iter().flat_map(move |side| diagonals.map(|diagonal| (diagonal, side)));
        let perturbed = cases.map(|(diagonal, side)| Perturbation {
            pixels: diagonal * self.pixels,
            subpixels: None,
            texels: diagonal * side * self.texels,
            mip_level: side * self.mip_level,
            cosine: diagonal.x * diagonal.y * self.cosine,
            outline: diagonal.x * diagonal.y * side * self.outline,
        });
        let snapped = Perturbation { subpixels: self.subpixels, ..Perturbation::default() };
        perturbed.chain([snapped]).filter(|_| self != Self::NONE).chain([Perturbation::default()]).collect()
    }
}

/// How far a picture may be from the reference. `docs/accuracy.md` gives the reason for each figure.
#[derive(Clone, Copy, Debug)]
pub struct Tolerance {
    /// The most that a channel may be off, in levels of 255.
    pub levels: f64,
    /// In a dithered picture, the most that the mean of a tile may be off.
    pub tile_levels: Option<f64>,
    pub ties: Ties,
    /// The share of a picture's pixels that may be wrong.
    pub share: f64,
}

impl Tolerance {
    /// `Fast` in RGB565.
    pub const FAST: Self = Self {
        levels: FIVE_BIT_STEP,
        tile_levels: None,
        ties: Ties {
            pixels: 1.0 / 16.0,
            subpixels: Some(32.0),
            texels: 0.5,
            mip_level: 1.0 / 8.0,
            cosine: 0.007,
            outline: 0.1,
        },
        share: 0.005,
    };
    /// `Fine` in RGB888.
    pub const FINE: Self = Self {
        levels: 2.0,
        tile_levels: None,
        ties: Ties {
            pixels: 1.0 / 64.0,
            subpixels: Some(256.0),
            texels: 1.0 / 16.0,
            mip_level: 1.0 / 32.0,
            cosine: 0.0005,
            outline: 0.01,
        },
        share: 0.001,
    };

    /// For RGB565 with dither. That moves a pixel by up to half a step more, but brings the mean of a tile closer
    /// than rounding does.
    pub fn dithered(self) -> Self {
        Self { levels: self.levels + FIVE_BIT_STEP / 2.0, tile_levels: Some(3.5), ..self }
    }
}

/// A pixel, and how far it is from the reference.
#[derive(Clone, Copy, Debug)]
pub struct Mismatch {
    pub at: [usize; 2],
    pub found: [u8; 3],
    /// The least and the most of each channel, over the reference and its perturbations.
    pub expected: [[u8; 3]; 2],
    /// The levels by which `found` lies outside that range.
    pub error: f64,
}

impl Mismatch {
    fn new(at: [usize; 2], found: [u8; 3], expected: [[u8; 3]; 2]) -> Self {
        let [low, high] = expected;
        let outside = |c: usize| low[c].saturating_sub(found[c]).max(found[c].saturating_sub(high[c]));
        Self { at, found, expected, error: outside(0).max(outside(1)).max(outside(2)).into() }
    }
}

/// The reference's picture of a world.
pub struct Expected<'a> {
    world: &'a World,
    colors: Vec<[u8; 3]>,
}

impl<'a> Expected<'a> {
    pub fn of(world: &'a World) -> Self {
        Self { world, colors: reference::render(world, 0, 1, Some(1)).as_chunks().0.to_vec() }
    }

    /// The pixels of `picture` that are off by more than the tolerance, and are no ties.
    pub fn wrong_pixels(&self, picture: &[[u8; 3]], tolerance: Tolerance) -> Vec<Mismatch> {
        let is_off = |pixel: &Mismatch| pixel.error > tolerance.levels;
        let mut wrong: Vec<_> = self.mismatches(picture).filter(is_off).collect();
        // A colour may peak part of the way to the largest error, as a bilinear texture does at a texel's centre.
        for ties in [tolerance.ties, tolerance.ties.halved()] {
            self.allow_for(ties, &mut wrong);
            wrong.retain(is_off);
        }
        if let Some(tile_levels) = tolerance.tile_levels {
            wrong.extend(self.biased_tiles(picture, tolerance, tile_levels));
        }
        wrong
    }

    /// Widens what each of `pixels` may be to the range of the perturbed references.
    fn allow_for(&self, ties: Ties, pixels: &mut [Mismatch]) {
        if pixels.is_empty() {
            return;
        }
        // The reference is slow, so only the rows in doubt are drawn again.
        let rows = Vec::from_iter(pixels.iter().map(|pixel| pixel.at[1]).collect::<BTreeSet<_>>());
        let ranges = reference::color_ranges(self.world, &ties.perturbations(), &rows);
        for pixel in pixels {
            let [x, y] = pixel.at;
            let index = rows.partition_point(|&row| row < y) * self.world.width + x;
            let [least, most] = ranges.each_ref().map(|end| U8Vec3::from(end.as_chunks().0[index]));
            let range = [least.min(pixel.expected[0].into()), most.max(pixel.expected[1].into())];
            *pixel = Mismatch::new(pixel.at, pixel.found, range.map(Into::into));
        }
    }

    /// The pixel with the largest error, apart from those that are over `levels` only because of a tie.
    pub fn worst_pixel(&self, picture: &[[u8; 3]], ties: Ties, levels: f64) -> Mismatch {
        let wrong = self.wrong_pixels(picture, Tolerance { levels, tile_levels: None, ties, share: 0.0 });
        let right = self.mismatches(picture).filter(|pixel| pixel.error <= levels);
        right.chain(wrong).max_by(|a, b| a.error.total_cmp(&b.error)).expect("some pixel is no tie")
    }

    /// The pixels of each tile whose mean is off by more than `tile_levels`. A tile is left out if it shows the
    /// background, which is not dithered, or a pixel that is wrong or a tie by itself.
    fn biased_tiles(&self, picture: &[[u8; 3]], tolerance: Tolerance, tile_levels: f64) -> Vec<Mismatch> {
        type Tile = [Mismatch; TILE * TILE];
        let (pixels, World { width, height, .. }) =
            (self.mismatches(picture).collect::<Vec<_>>(), self.world);
        let to_vector = |color: [u8; 3]| DVec3::from(color.map(f64::from));
        let background = (self.world.background * 255.0).round();
        let is_plain =
            |pixel: &Mismatch| pixel.error <= tolerance.levels && to_vector(pixel.expected[0]) != background;
        let is_biased = |tile: &Tile| {
            let [above_least, above_most] = [0, 1].map(|end| -> DVec3 {
                tile.iter().map(|pixel| to_vector(pixel.found) - to_vector(pixel.expected[end])).sum()
            });
            above_most.max(-above_least).max_element() / tile.len() as f64 > tile_levels
        };
        let corners = (0..height / TILE).flat_map(|y| (0..width / TILE).map(move |x| (y * width + x) * TILE));
        let mut tiles: Vec<Tile> = corners
            .map(|corner| std::array::from_fn(|at| pixels[corner + at / TILE * width + at % TILE]))
            .filter(|tile: &Tile| is_biased(tile) && tile.iter().all(is_plain))
            .collect();
        self.allow_for(tolerance.ties, tiles.as_flattened_mut());
        tiles.into_iter().filter(is_biased).flatten().collect()
    }

    fn mismatches(&self, picture: &[[u8; 3]]) -> impl Iterator<Item = Mismatch> {
        assert_eq!(picture.len(), self.colors.len());
        let places = (0..self.world.height).flat_map(|y| (0..self.world.width).map(move |x| [x, y]));
        places
            .zip(picture)
            .zip(&self.colors)
            .map(|((at, &found), &color)| Mismatch::new(at, found, [color; 2]))
    }
}
