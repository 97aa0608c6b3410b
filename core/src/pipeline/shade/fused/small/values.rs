//! The depth, texture coordinates and lanes of a small triangle, as planes on the screen.

use core::hint::cold_path;

use super::Kernel;
use super::bend;
use super::curve::Curve;
use super::site::Site;
use crate::Precision;
use crate::math::hint::{opaque, park, parked, settled, together, zero};
use crate::math::wide::{NARROW, quick_leading_zeros};
use crate::math::{Ints, each, magnitude};
use crate::pipeline::geometry::Corner;
use crate::pipeline::raster::cover::Shape;
use crate::pipeline::raster::depth_bias;
use crate::pipeline::shade::Paint;
use crate::pipeline::shade::fused::Words;

/// [`Words`], and depth in the high half of one more. Below it are fraction bits, then the last
/// lane if the kernel lets it share.
#[derive(Clone, Copy, Default)]
pub(super) struct Values {
    pub words: Words,
    pub depth: u32,
}

/// What is blended across one triangle.
pub(super) struct Planes {
    /// At the site's anchor, and their steps across and down.
    pub values: [Values; 3],
    /// Not zero if a [`Curve`] sets the texture coordinates for each row.
    pub curved: u32,
    /// At least the longer side of its box, in sub-pixels.
    pub side: u32,
}

impl Planes {
    #[inline(always)]
    pub fn new() -> Self {
        let none = zero() as u32;
        let values =
            each!(|_i| Values { words: Words { uv: none, colors: [none, none, none] }, depth: none });
        Self { values, curved: none, side: none }
    }
}

impl Values {
    /// The lanes that are not in the depth word.
    #[inline(always)]
    fn paired<'a, K: Kernel<'a>>() -> usize {
        K::COLORS - usize::from(K::SHARES_DEPTH)
    }

    /// `join` of each word that the kernel uses, and the same word of two others.
    #[inline(always)]
    pub fn zip<'a, K: Kernel<'a>>(all: [&Self; 3], join: impl Fn([&u32; 3]) -> u32) -> Self {
        let colors =
            each!(|i| if 2 * i < Self::paired::<K>() { join(each!(|j| &all[j].words.colors[i])) } else { 0 });
        Self {
            depth: join(each!(|j| &all[j].depth)),
            words: Words { uv: if K::TEXTURED { join(each!(|j| &all[j].words.uv)) } else { 0 }, colors },
        }
    }

    #[inline(always)]
    fn map<'a, K: Kernel<'a>>(&self, change: impl Fn(&u32) -> u32) -> Self {
        Self::zip::<K>(
            [self, self, self],
            #[inline(always)]
            |[word, ..]| change(word),
        )
    }

    /// One step on. A Cortex-M0 loads each word of the `step` as it needs it, and any other CPU all at once.
    #[inline(always)]
    pub fn stepped<'a, K: Kernel<'a>>(self, step: &Self) -> Self {
        match NARROW {
            true => Self::zip::<K>(
                [&self, step, step],
                #[inline(always)]
                |[word, step, _]| settled(word.wrapping_add(parked(step)) as i32) as u32,
            ),
            false => self.advanced::<K>(&step.parked::<K>().settled::<K>(), 1),
        }
    }

    #[inline(always)]
    pub fn parked<'a, K: Kernel<'a>>(&self) -> Self {
        self.map::<K>(parked)
    }

    #[inline(always)]
    pub fn settled<'a, K: Kernel<'a>>(&self) -> Self {
        self.map::<K>(|&word| settled(word as i32) as u32)
    }

    #[inline(always)]
    pub fn advanced<'a, K: Kernel<'a>>(self, step: &Self, count: i32) -> Self {
        Self {
            depth: opaque(self.depth.wrapping_add(step.depth.wrapping_mul(count as u32))),
            words: self.words.advanced(&step.words, count, K::TEXTURED, Self::paired::<K>()),
        }
    }

    #[inline(always)]
    pub fn lanes<'a, K: Kernel<'a>>(&self) -> [u32; 6] {
        let mut lanes = self.words.lanes();
        if K::SHARES_DEPTH {
            lanes[K::COLORS - 1] = self.depth << 19 >> 16;
        }
        lanes
    }
}

/// Sets `planes`, and `curve` if they need it. False if perspective would show even so.
#[inline(always)]
pub(super) fn blend<'a, P: Precision, K: Kernel<'a>>(
    all: &mut Planes,
    curve: &mut Curve,
    site: &Site<P>,
    sorted: &[&Corner<P>; 3],
    paint: &Paint<'_>,
) -> bool {
    let planes = &mut all.values;
    let shape = site.shape();
    let [b, c] = shape.sides;
    if !K::PLAIN {
        park(&mut all.side, (magnitude(b[0]) + magnitude(c[0])) | c[1] as u32 | 32);
    }
    let (weights, corners) = (Weights::of::<P>(&shape), each!(|i| parked(&sorted[i])));
    let lane =
        |corners: [&Corner<P>; 3], lane: usize| rises(each!(|i| parked(&corners[i].lanes[lane]).into()));
    each!(|word| if 2 * word < Values::paired::<K>() {
        let half = |half: usize| {
            let index = 2 * word + half;
            if index < Values::paired::<K>() { lane(corners, index) } else { [0; 3] }
        };
        let [a, b, c] = &mut *planes;
        let mut places = [&mut a.words.colors[word], &mut b.words.colors[word], &mut c.words.colors[word]];
        match K::ROOMY_LANES {
            true => weights.truncated_pair(half, &mut places),
            false => weights.rounded_pair(half, &mut places),
        }
    });
    if K::TEXTURED {
        let half = |axis: usize| rises(each!(|i| parked(&corners[i].uv[axis])));
        let [a, b, c] = &mut *planes;
        weights.rounded_pair(half, &mut [&mut a.words.uv, &mut b.words.uv, &mut c.words.uv]);
    }
    let mut shared = [0; 3];
    if K::SHARES_DEPTH {
        shared = each!(|i| parked(&corners[i].lanes[K::COLORS - 1]).into());
        together!(shared[0], shared[1], shared[2]);
        shared = rises(shared);
    }
    let mut depths = each!(|i| parked(&corners[i].z));
    together!(depths[0], depths[1], depths[2]);
    let depths = rises(each!(|i| depths[i] >> 14));
    each!(|i| {
        let lane = K::SHARES_DEPTH.then(|| settled(weights.weigh(shared, i).wrapping_add(1 << 18)) as u32);
        let depth =
            weights.weigh(depths, i).wrapping_add(if i == 0 { depth_bias::<P>() << 2 } else { 0 }) as u32;
        // A lane that steps down carries into the depth, which gives back what rounding down took.
        park(
            &mut planes[i].depth,
            lane.map_or(depth, |lane| opaque(depth) & !0x1FFF | opaque(lane >> 19) & 0x1FFF),
        );
    });
    if K::PLAIN {
        // Depth is linear on the screen, but over a wider spread the weights would not be fine enough.
        return tilt(depths) <= depths[0] as u32 / 2;
    }
    // Ignoring perspective moves a value by at most its spread times the relative spread of nearness, over
    // 4. This holds that to 1/8 of a pixel, or to 1/16 where a pixel may span many texels.
    let side = parked(&all.side);
    let excess = (tilt(depths) * side) as i32 - depths[0] * if K::TEXTURED { 8 } else { 16 };
    if K::TEXTURED {
        park(&mut all.curved, 0);
    }
    if excess > 0 || K::TEXTURED && side >= Shape::SHORT {
        cold_path();
        if !K::TEXTURED {
            let [a, b, c] = each!(|i| parked(&sorted[i]));
            return bend::is_slight(a, b, c, paint);
        }
        let follow = match K::COLORS {
            1 => bend::follow::<P, 1>,
            3 => bend::follow::<P, 3>,
            _ => bend::follow::<P, 6>,
        };
        return follow(sorted, all, paint, &site.shape, curve);
    }
    true
}

/// A value at the top corner, and how much more it is at the other two.
#[inline(always)]
pub(super) fn rises([a, b, c]: Ints) -> Ints {
    [a, settled(b.wrapping_sub(a)), settled(c.wrapping_sub(a))]
}

/// At least the spread of a value with these [`rises`].
#[inline(always)]
pub(super) fn tilt(rises: Ints) -> u32 {
    magnitude(rises[1]) + magnitude(rises[2])
}

/// The weight of the middle corner, and minus that of the bottom one, with 16 fraction bits: at the
/// anchor, their steps across, and minus their steps down.
pub(super) struct Weights([[i32; 2]; 3]);

impl Weights {
    #[cfg_attr(compact, inline(never))]
    #[cfg_attr(not(compact), inline(always))]
    pub fn of<P: Precision>(shape: &Shape) -> Self {
        let (lead, [b, c], area) = (shape.lead, shape.sides, shape.doubled_area());
        let (sign, size) = (area >> 31, opaque((area ^ area >> 31) as u32).wrapping_add(area as u32 >> 31));
        let zeros = quick_leading_zeros(size | 64);
        let (inverse, shift) = ((P::reciprocal(size << zeros) as i32 ^ sign) - sign, 26 - zeros);
        let [down, across] =
            each!(|axis in 0, 1| each!(|i in 0, 1| settled(([c, b][i][axis] * inverse) >> shift)));
        Self([each!(|i in 0, 1| settled((across[i] * lead[0] - down[i] * lead[1]) >> 5)), across, down])
    }

    #[inline(always)]
    pub fn of_middle(&self) -> Ints {
        each!(|i| self.0[i][0])
    }

    /// Sets a word at the anchor, and its two steps. `half` gives the [`rises`] of its low half and its high.
    #[inline(always)]
    fn rounded_pair(&self, half: impl Fn(usize) -> Ints, words: &mut [&mut u32; 3]) {
        let high = half(1);
        let high = each!(|i| self.weigh(high, i).wrapping_add(0x8000));
        let low = half(0);
        each!(|i| {
            let low = self.weigh(low, i).wrapping_add(0x8000) >> 16;
            park(words[i], (parked(&high[i]) & !0xFFFF).wrapping_add(low) as u32);
        });
    }

    /// The same in fewer cycles, with each step up to 1 off rather than a half.
    #[inline(always)]
    fn truncated_pair(&self, half: impl Fn(usize) -> Ints, words: &mut [&mut u32; 3]) {
        let high = half(1);
        each!(|i| park(words[i], self.weigh(high, i) as u32));
        let low = half(0);
        let at = usize::from(cfg!(target_endian = "big"));
        each!(|i| park(
            &mut bytemuck::must_cast_mut::<u32, [u16; 2]>(words[i])[at],
            (self.weigh(low, i) >> 16) as u16
        ));
    }

    /// From its [`rises`], with 16 fraction bits: a value at the anchor (0), or its step across (1) or down (2).
    #[inline(always)]
    pub fn weigh(&self, rises: Ints, which: usize) -> i32 {
        let part = |i: usize| rises[i + 1].wrapping_mul(self.0[which][i]);
        settled(match which {
            0 => settled(settled(rises[0] << 16).wrapping_add(part(0))).wrapping_sub(part(1)),
            1 => part(0).wrapping_sub(part(1)),
            _ => part(1).wrapping_sub(part(0)),
        })
    }
}
