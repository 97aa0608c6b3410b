//! The depth, texture coordinates and lanes of a small triangle, as planes on the screen.

use core::hint::cold_path;

use super::Kernel;
use super::site::Site;
use crate::Precision;
use crate::math::hint::{opaque, park, parked, rolled, settled, together};
use crate::math::wide::leading_zeros;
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
    pub depth: u32,
    pub words: Words,
}

impl Values {
    /// The lanes that are not in the depth word.
    #[inline(always)]
    fn paired<'a, K: Kernel<'a>>() -> usize {
        K::COLORS - usize::from(K::SHARES_DEPTH)
    }

    /// `change` of each word that the kernel uses.
    #[inline(always)]
    fn map<'a, K: Kernel<'a>>(&self, change: impl Fn(&u32) -> u32) -> Self {
        let colors = each!(|i| if 2 * i < Self::paired::<K>() { change(&self.words.colors[i]) } else { 0 });
        Self {
            depth: change(&self.depth),
            words: Words { uv: if K::TEXTURED { change(&self.words.uv) } else { 0 }, colors },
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

/// Sets `planes` to the values at the site's anchor, and their steps across and down. False if
/// perspective would show.
#[inline(always)]
pub(super) fn blend<'a, 'c, P: Precision, K: Kernel<'a>>(
    planes: &mut [Values; 3],
    site: &Site<P>,
    sorted: impl Fn() -> [&'c Corner<P>; 3],
    paint: &Paint<'_>,
) -> bool {
    let shape = site.shape();
    let [b, c] = shape.sides;
    // At least the longer side of its box.
    let mut side = 0;
    if !K::PLAIN {
        park(&mut side, (magnitude(b[0]) + magnitude(c[0])) | c[1] as u32 | 32);
    }
    let (weights, corners) = (Weights::of::<P>(&shape), sorted());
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
    let shared = if K::SHARES_DEPTH { lane(corners, K::COLORS - 1) } else { [0; 3] };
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
    // 4. This holds that to 1/8 of a pixel.
    let excess = (tilt(depths) * parked(&side)) as i32 - depths[0] * 16;
    if excess > 0 {
        cold_path();
        let [a, b, c] = sorted();
        return changes_little(a, b, c, paint, K::COLORS);
    }
    true
}

/// Whether ignoring perspective moves a value by about 5/16 of a texel at most, and a quarter of a step of light.
/// Along an edge it moves one by its change times the relative change of nearness, over 4.
#[inline(never)]
fn changes_little<P: Precision>(
    a: &Corner<P>,
    b: &Corner<P>,
    c: &Corner<P>,
    paint: &Paint<'_>,
    lanes: usize,
) -> bool {
    let corners = [a, b, c];
    let changes = |values: Ints| each!(|i| magnitude(values[i].wrapping_sub(values[(i + 1) % 3])));
    let (tilts, nearness) = (changes(each!(|i| corners[i].z >> 14)), a.z.min(b.z).min(c.z) as u32 >> 14);
    // For changes of up to 16 bits, and a limit in the same units.
    let holds = |changes: [u32; 3], limit: u32| {
        let most = limit * nearness;
        changes[0] * tilts[0] <= most && changes[1] * tilts[1] <= most && changes[2] * tilts[2] <= most
    };
    if tilts[0] | tilts[1] | tilts[2] > nearness / 2 {
        return false;
    }
    if let Some(texture) = &paint.material.texture {
        for axis in rolled(2) {
            // In 256ths of a texel. Over more than 128 texels, the weights would not be fine enough.
            let repeats = changes(each!(|i| corners[i].uv[axis]));
            let texels = each!(|i| (repeats[i].min(1 << 21) * u32::from(texture.size()[axis])) >> 8);
            if texels[0] | texels[1] | texels[2] >= 128 << 8 || !holds(texels, 320) {
                return false;
            }
        }
    }
    // A step of light is at least 1/32 of a lane's gain.
    let step = paint.lighting.scale.gain[0] as u32 / 32;
    rolled(lanes.min(6)).all(|lane| holds(changes(each!(|i| corners[i].lanes[lane].into())), step))
}

/// A value at the top corner, and how much more it is at the other two.
#[inline(always)]
fn rises([a, b, c]: Ints) -> Ints {
    [a, settled(b.wrapping_sub(a)), settled(c.wrapping_sub(a))]
}

/// At least the spread of a value with these [`rises`].
#[inline(always)]
fn tilt(rises: Ints) -> u32 {
    magnitude(rises[1]) + magnitude(rises[2])
}

/// The weight of the middle corner, and minus that of the bottom one, with 16 fraction bits: at the
/// anchor, their steps across, and minus their steps down.
struct Weights([[i32; 2]; 3]);

impl Weights {
    #[inline(always)]
    fn of<P: Precision>(shape: &Shape) -> Self {
        let (lead, [b, c], area) = (shape.lead, shape.sides, shape.doubled_area());
        let (sign, size) = (area >> 31, opaque((area ^ area >> 31) as u32).wrapping_add(area as u32 >> 31));
        let zeros = leading_zeros(size | 64);
        let (inverse, shift) = ((P::reciprocal(size << zeros) as i32 ^ sign) - sign, 26 - zeros);
        let [down, across] =
            each!(|axis in 0, 1| each!(|i in 0, 1| settled(([c, b][i][axis] * inverse) >> shift)));
        Self([each!(|i in 0, 1| settled((across[i] * lead[0] - down[i] * lead[1]) >> 5)), across, down])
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
    fn weigh(&self, rises: Ints, which: usize) -> i32 {
        let part = |i: usize| rises[i + 1].wrapping_mul(self.0[which][i]);
        settled(match which {
            0 => settled(settled(rises[0] << 16).wrapping_add(part(0))).wrapping_sub(part(1)),
            1 => part(0).wrapping_sub(part(1)),
            _ => part(1).wrapping_sub(part(0)),
        })
    }
}
