//! The usual lighting, in few enough numbers for the registers: one directional lamp, in the mesh's
//! own axes, that takes no lane past its limit. It takes a third of the cycles of the general case.

use core::hint::cold_path;

use bytemuck::Zeroable;

use super::accents::Steps;
use super::lighting::highlight_gap;
use crate::asset::Face;
use crate::math::curves::power;
use crate::math::hint::{opaque, pairwise, park, parked, settled, together};
use crate::math::wide::NARROW;
use crate::math::{Ints, dot, each};
use crate::pipeline::geometry::{Corner, Corners};
use crate::precision::Divisor;
use crate::{Fast, Precision};

/// All amounts are in the units of a lane, and no more than its limit in all.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Sun {
    /// With 14 fraction bits.
    pub toward: Ints,
    /// What a lane has in the shade, with 15 fraction bits.
    pub shade: Ints,
    /// What full light adds, and the peak of a highlight.
    pub gain: Ints,
    pub glint: Ints,
    /// From this `highlight_gap` on, the highlight is too faint to show.
    pub glint_gap: u32,
    /// At least the highlight's exponent times the square of its peak, where the peak of white is 1.
    pub sharpness: i32,
}

impl Sun {
    /// For a cosine with 28 fraction bits.
    #[inline(always)]
    fn lanes(&self, cosine: i32) -> Ints {
        let cosine = (cosine >> 13).clamp(0, 0x7FFF);
        each!(|c| (self.shade[c] + self.gain[c] * cosine) >> 15)
    }

    /// The diffuse light for a normal, in a toon material's steps if there are any.
    #[inline(always)]
    pub fn at(&self, normal: Ints, toon: Option<&Steps>) -> Ints {
        let mut cosine = settled(dot(normal, each!(|i| parked(&self.toward[i]))));
        if let Some(toon) = toon {
            cold_path();
            cosine = toon.rounded_up((cosine >> 13).clamp(0, 0x7FFF)) << 13;
        }
        let (shade, gain) = (each!(|c| parked(&self.shade[c])), each!(|c| parked(&self.gain[c])));
        Self { shade, gain, ..*self }.lanes(cosine)
    }

    /// What gives that cosine with a stored normal times `sign`.
    #[inline(always)]
    fn toward_stored<P: Precision>(&self, sign: i32) -> Ints {
        each!(|i| opaque((self.toward[i] * P::NORMAL_FACTOR * sign) as u32) as i32)
    }

    /// Sets the first `CHANNELS` lanes of every corner: that is hardly slower than finding those in use.
    /// The normals are multiplied by `sign`.
    #[inline(never)]
    pub fn light_corners<P: Precision, const CHANNELS: usize>(
        &self,
        normals: &[[P::Normal; 3]],
        sign: i32,
        corners: &mut Corners<P>,
    ) {
        let (sun, shade, toward) = (*self, self.shade, self.toward_stored::<P>(sign));
        pairwise(
            normals,
            corners,
            #[inline(always)]
            |normal, corner| {
                let mut normal: Ints = each!(|i| parked(&normal[i]).into());
                together!(normal[0], normal[1], normal[2]);
                let (mut cosine, mut sun) = (dot(normal, toward), sun);
                if CHANNELS == 3 && !NARROW {
                    together!(cosine);
                    sun.shade = each!(|c| parked(&shade[c]));
                    together!(sun.shade[0], sun.shade[1], sun.shade[2]);
                }
                let lanes = sun.lanes(cosine);
                each!(|c| if c < CHANNELS {
                    corner.lanes[c] = P::lane(lanes[c]);
                });
            },
        );
    }

    /// Adds the highlight at a vertex to three of its lanes, from `first` on.
    #[inline(always)]
    pub fn add_glint<P: Precision>(
        &self,
        normal: Ints,
        halfway: Ints,
        shininess: i32,
        first: usize,
        corner: &mut Corner<P>,
    ) {
        let gap = highlight_gap(normal, halfway);
        if gap < parked(&self.glint_gap) && dot(normal, each!(|i| parked(&self.toward[i]))) >> 13 > 0 {
            let highlight = settled(power(gap, shininess));
            each!(|c| {
                let lane = &mut corner.lanes[first.min(3) + c];
                *lane = P::lane((*lane).into() + ((parked(&self.glint[c]) * highlight) >> 15));
            });
        }
    }
}

/// The halfway vector across a meshlet that is small for its distance. Unit vectors have 14 fraction bits.
#[derive(Clone, Copy)]
pub(crate) struct Glint {
    /// Both at the meshlet's centre.
    pub from_eye: Ints,
    pub halfway: Ints,
    /// Of the sum of the directions to the lamp and to the eye, in 2^-14, and from the eye in lighting space.
    pub length: i32,
    pub distance: i32,
    /// The most that the halfway vector turns, in 2^-14.
    pub swing: i32,
}

impl Glint {
    /// How far a step on the grid turns that sum, over its length, with 30 fraction bits. `scale` is the
    /// step in lighting space, with 16.
    ///
    /// `None` if [`Glint::halfway_at`] could move a highlight by 1/128 of white. It errs by less than the
    /// square of the swing, and a highlight's slope is below 5/8 of the root of its exponent.
    pub fn turn(&self, scale: i32, sharpness: i32) -> Option<i32> {
        let square = (self.swing * self.swing) >> 14;
        if square >= 128 || square * square * sharpness.min(1 << 16) >= 40_000 || scale > self.distance {
            return None;
        }
        let (per_step, length) = (Divisor::<Fast>::new(self.distance).ratio(scale), self.length << 14);
        (per_step <= length).then(|| Divisor::<Fast>::new(length).ratio(per_step) >> 14)
    }

    /// For the vertex at `offset` from the centre.
    #[inline(always)]
    pub fn halfway_at(&self, offset: Ints, turn: i32) -> Ints {
        // A unit vector moves only across itself.
        let across = |step: Ints, unit: &Ints| {
            let unit = each!(|i| parked(&unit[i]));
            let along = settled(dot(step, unit) >> 14);
            (each!(|i| settled(step[i] - ((along * unit[i]) >> 14))), unit)
        };
        let step = each!(|i| settled(offset[i].wrapping_mul(turn) >> 16));
        let (step, halfway) = across(across(step, &self.from_eye).0, &self.halfway);
        each!(|i| halfway[i] - step[i])
    }
}

/// The faces of one side of a meshlet that stores their normals, each lit as a whole by the sun alone.
pub(crate) struct SunlitFaces<'a> {
    /// Its direction is for a stored normal.
    sun: Sun,
    faces: &'a [Face],
    normals: &'a [[i8; 3]],
    /// The number of the face after the last that was lit.
    next: usize,
}

impl<'a> SunlitFaces<'a> {
    /// `None` unless the light is soft enough for normals of 8 bits: it adds no more than 5/4 of `white`.
    #[inline(always)]
    pub fn new(
        sun: &Sun,
        white: &Ints,
        faces: &'a [Face],
        normals: &'a [[i8; 3]],
        sign: i32,
    ) -> Option<Self> {
        let is_soft = (0..3).all(|c| sun.gain[c] <= white[c] + white[c] / 4);
        let sun = Sun { toward: sun.toward_stored::<Fast>(sign), ..*sun };
        (is_soft && normals.len() == faces.len()).then_some(Self { sun, faces, normals, next: 0 })
    }

    /// For one of the faces, which are asked for in their order.
    #[inline(always)]
    pub fn lanes(&mut self, face: Face) -> Ints {
        let (faces, mut at) = (parked(&self.faces), parked(&self.next));
        while faces.get(at).is_some_and(|&other| other != face) {
            at = opaque(at as u32 + 1) as usize;
        }
        park(&mut self.next, at + 1);
        let Some(normal) = parked(&self.normals).get(at) else { return [0; 3] };
        self.sun.at(each!(|i| parked(&normal[i]).into()), None)
    }
}
