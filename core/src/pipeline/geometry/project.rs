//! Projects a meshlet's vertices into a band.

use core::hint::cold_path;

use super::Corners;
use super::view::{Clipping, View};
use crate::Precision;
use crate::math::compact::{COMPACT, looped, unrolled};
use crate::math::hint::{keep_branch, opaque, pairwise, park, parked, settled, together};
use crate::math::wide::{NARROW, leading_zeros, mul_wide};
use crate::math::{Ints, each, magnitude};
use crate::pipeline::Rect;
use crate::precision::{Arithmetic, Divisor, Stored};

/// Bits of [`Corner::code`](super::Corner::code). The low four are before and after the band, in x and then in y.
const NEAR: u8 = 16;
const FAR: u8 = 32;
/// It is outside the guard band, near or far, so it has no screen position.
pub(crate) const CLIP: u8 = 128;

/// [`Screen::project_all`].
pub(crate) type ProjectAll<P> =
    fn(&Screen, &Clipping, &[i64; 3], &[[<P as Arithmetic>::Offset; 3]], &mut Corners<P>, bool);

/// From clip space to one band.
#[derive(Clone, Copy)]
pub(crate) struct Screen {
    center: [i32; 2],
    guard_bits: u32,
    /// The centres of the pixels after the band's last column and row, less half a pixel.
    pub ends: [i32; 2],
    /// Scales 1 / w so that the frame's nearest point is just below 2^30.
    depth_shift: i32,
}

impl Screen {
    /// Everything in the frame has a w above `2^nearest_exponent`.
    pub fn new<P: Precision>(view: &View, area: &Rect, clipping: &Clipping, nearest_exponent: i32) -> Self {
        let sub = |pixels: u16| i32::from(pixels) << P::SUBPIXEL_BITS;
        Self {
            center: [view.center[0] - sub(area.left), view.center[1] - sub(area.top)],
            guard_bits: view.guard_bits,
            ends: [
                sub(area.right) - sub(area.left) - sub(1) / 2,
                sub(area.bottom) - sub(area.top) - sub(1) / 2,
            ],
            depth_shift: 29 + clipping.transform.exponent - nearest_exponent,
        }
    }

    /// The x, y and z of a [`Corner`](super::Corner), for a point in the guard band between near and far.
    #[inline(always)]
    fn project<P: Precision>(&self, [x, y]: [i32; 2], divisor: Divisor<P>) -> Ints {
        let dropped = 28 - if P::FINE { self.guard_bits } else { 14 };
        let place = each!(|axis in 0, 1| self.center[axis] + ((divisor.ratio([x, y][axis]) + (1 << (dropped - 1))) >> dropped));
        [
            place[0],
            place[1],
            nearness(divisor, (self.depth_shift - divisor.headroom as i32).clamp(0, 31) as u32),
        ]
    }

    /// As [`Screen::project`], for either kind of camera.
    #[inline(never)]
    pub fn project_in<P: Precision>(&self, clipping: &Clipping, &[x, y, w]: &Ints) -> Ints {
        let [x, y, z] = self.project([x, y], Divisor::<P>::shared(clipping.span(w)));
        [x, y, clipping.flat.map_or(z, |flat| flat.nearness(w - clipping.near))]
    }

    /// The sides of the band that a projected point lies beyond. They stand half a pixel out from
    /// the outer pixel centres, so that no rounding brings a rejected triangle back in.
    #[inline(always)]
    fn code<P: Precision>(&self, x: i32, y: i32) -> u8 {
        let start = -(1 << (P::SUBPIXEL_BITS - 1));
        let margins = [x - start, self.ends[0] - x, y - start, self.ends[1] - y];
        let bits = each!(|side in 0, 1, 2, 3| margins[side] as u32 >> 31 << side);
        (bits[0] | bits[1] | bits[2] | bits[3]) as u8
    }

    /// The same for a point that cannot be projected, with the guard band's edge at `w`.
    #[inline(never)]
    fn clip_code<P: Precision>(&self, x: i32, y: i32, w: i32) -> u8 {
        let mut code = CLIP;
        // In whole pixels and 16-bit coordinates, with slack for what those lose.
        let zeros = leading_zeros(magnitude(x) | magnitude(y) | magnitude(w) | 1) - 1;
        let (short, guard) = (|value: i32| (value << zeros) >> 16, self.guard_bits - P::SUBPIXEL_BITS);
        for axis in unrolled(2) {
            let (scaled, slack) = (short(if axis == 0 { x } else { y }) << guard, 4 << guard);
            let start = (-self.center[axis] >> P::SUBPIXEL_BITS) - 1;
            let end = ((self.ends[axis] - self.center[axis]) >> P::SUBPIXEL_BITS) + 1;
            let margins = [scaled + slack - short(w) * start, short(w) * end - (scaled - slack)];
            code |= ((margins[0] as u32 >> 31 | margins[1] as u32 >> 31 << 1) << (2 * axis)) as u8;
        }
        code
    }

    /// Projects those of a meshlet's vertices that can be, and gives all their codes; or, if they are known
    /// to be `unclipped`, none. With `ANY_CAMERA` off, it knows only perspective.
    #[inline(never)]
    pub fn project_all<P: Precision, const ANY_CAMERA: bool>(
        &self,
        clipping: &Clipping,
        base: &[i64; 3],
        offsets: &[[P::Offset; 3]],
        corners: &mut Corners<P>,
        unclipped: bool,
    ) {
        let unclipped = unclipped && !COMPACT;
        // Copies on the stack take no register to find.
        let copies = (clipping.transform.rows, *base, *self);
        let (rows, base, screen) =
            if COMPACT { (&clipping.transform.rows, base, self) } else { (&copies.0, &copies.1, &copies.2) };
        let (near, range) = (clipping.near, clipping.far.abs_diff(clipping.near));
        // A compact build has no other loop for a short matrix.
        let short = clipping.short_shift.filter(|&shift| COMPACT && self.takes_short(shift));
        let short = short.map(|shift| ShortTransform::new(rows, shift, base));
        pairwise(
            offsets,
            corners,
            #[inline(always)]
            |offset, corner| {
                let point @ [x, y, w] = match &short {
                    Some(short) => short.apply(offset),
                    None => transformed::<P>(rows, base, offset),
                };
                let span = if ANY_CAMERA { clipping.span(w) } else { w };
                let across = (span as u32).wrapping_mul(2);
                let within = |value: i32, most: u32| {
                    keep_branch();
                    value as u32 <= most
                };
                if unclipped
                    || within(w.wrapping_sub(near), range)
                        && within(x + span, across)
                        && within(y + span, across)
                {
                    let [x, y, z] = if ANY_CAMERA || COMPACT {
                        self.project_in::<P>(clipping, &point)
                    } else {
                        screen.project([x, y], Divisor::<P>::new(w))
                    };
                    (corner.place, corner.z) = (P::place(x, y), z);
                    if !unclipped {
                        keep_branch();
                        corner.code = screen.code::<P>(x, y);
                    }
                } else {
                    cold_path();
                    let planes =
                        if w < clipping.near { NEAR } else { 0 } | if w > clipping.far { FAR } else { 0 };
                    corner.code = planes | self.clip_code::<P>(x, y, span);
                }
            },
        );
    }

    /// Whether [`Screen::project_short`] can take a matrix with this shift.
    #[inline(always)]
    pub fn takes_short(&self, shift: u32) -> bool {
        self.depth_shift < 32 && (NARROW || shift <= 14)
    }

    /// Projects with 32-bit products and no codes, for a [`Fast`](crate::Fast) meshlet that needs no
    /// clipping and a matrix with a `shift`. The result is [`Screen::project_all`]'s exactly.
    #[inline(never)]
    pub fn project_short<P: Precision>(
        &self,
        clipping: &Clipping,
        shift: u32,
        base: &[i64; 3],
        offsets: &[[P::Offset; 3]],
        corners: &mut Corners<P>,
    ) {
        let transform = ShortTransform::new(&clipping.transform.rows, shift, base);
        // The centre with a stored x's bias, raised so that the shift rounds.
        let center = each!(|axis in 0, 1| ((self.center[axis] + [0x8000, 0][axis]) << 14) + (1 << 13));
        let constants = [center[0], center[1], self.depth_shift];
        pairwise(
            offsets,
            corners,
            #[inline(always)]
            |offset, corner| {
                let point = transform.apply(offset);
                let divisor = Divisor::<P>::new(point[2]);
                let mut held = each!(|i| if NARROW { 0 } else { parked(&constants[i]) });
                together!(held[0], held[1], held[2]);
                let constant = |i: usize| if NARROW { parked(&constants[i]) } else { held[i] };
                let [x, y] =
                    each!(|axis in 0, 1| settled(divisor.ratio(point[axis]).wrapping_add(constant(axis))));
                park(
                    &mut corner.place,
                    P::place((x as u32 >> 14) as i32 - 0x8000, opaque((y >> 14) as u32) as i32),
                );
                corner.z = nearness(divisor, (constant(2) as u32).wrapping_sub(divisor.headroom));
            },
        );
    }
}

/// Where the vertex at `offset` from a meshlet's centre lands. Each number is loaded as it is needed.
#[inline(always)]
fn transformed<P: Precision>(rows: &[Ints; 3], base: &[i64; 3], offset: &[P::Offset; 3]) -> Ints {
    let offset = each!(|i| parked(&offset[i]).into());
    looped!(|i| if NARROW || COMPACT {
        settled(P::transform(base[i], rows[i], offset))
    } else {
        let halves: &[[u32; 2]; 3] = bytemuck::must_cast_ref(base);
        let (mut halves, mut row) =
            (each!(|j in 0, 1| parked(&halves[i][j])), each!(|j| parked(&rows[i][j])));
        together!(halves[0], halves[1], row[0], row[1], row[2]);
        settled(P::transform(bytemuck::must_cast(halves), row, offset))
    })
}

/// A [`Corner::z`](super::Corner::z) under perspective.
#[inline(always)]
fn nearness<P: Precision>(w: Divisor<P>, shift: u32) -> i32 {
    if P::FINE { w.reciprocal >> 1 } else { w.reciprocal << 14 }.wrapping_shr(shift) as i32 | 1
}

/// A matrix of 16-bit entries, and a meshlet's centre. Only the centre's fractions go into the sums.
struct ShortTransform {
    /// Row by row: two to a word on a CPU that multiplies by either half.
    entries: [i32; if NARROW { 9 } else { 5 }],
    fractions: Ints,
    wholes: Ints,
    /// The fraction bits of a sum or, on a CPU with long multiplies, 2^32 over what they divide by.
    scale: u32,
}

impl ShortTransform {
    #[inline(always)]
    fn new(rows: &[Ints; 3], shift: u32, base: &[i64; 3]) -> Self {
        let entry = |at: usize| rows.as_flattened()[at.min(8)].wrapping_shr(shift);
        Self {
            entries: core::array::from_fn(
                #[inline(always)]
                |at| if NARROW { entry(at) } else { entry(2 * at) & 0xFFFF | entry(2 * at + 1) << 16 },
            ),
            fractions: each!(|i| (base[i] as i32 & 0xFFFF).wrapping_shr(shift)),
            wholes: each!(|i| (base[i] >> 16) as i32),
            scale: if NARROW { 16u32.wrapping_sub(shift) % 32 } else { 0x1_0000u32.wrapping_shl(shift) },
        }
    }

    #[inline(always)]
    fn apply<T: Stored>(&self, offset: &[T; 3]) -> Ints {
        // With registers to spare, everything is loaded at once. Without, each number is as it is needed.
        let part = |j: usize| parked(&offset[j]).into();
        let parts = (!NARROW).then(|| each!(|j| part(j)));
        let mut sums = each!(|i| parked(&self.fractions[i]));
        let mut words = each!(|at in 0, 1, 2, 3, 4| if NARROW { 0 } else { parked(&self.entries[at]) });
        together!(sums[0], sums[1], sums[2], words[4]);
        let entry = |at: usize| match NARROW {
            true => parked(&self.entries[at % self.entries.len()]),
            false if at.is_multiple_of(2) => (words[at / 2] as i16).into(),
            false => words[at / 2] >> 16,
        };
        each!(|j| {
            let part: i32 = parts.map_or_else(|| part(j), |parts| parts[j]);
            each!(|i| sums[i] = settled(sums[i].wrapping_add(part.wrapping_mul(entry(3 * i + j)))));
        });
        if NARROW {
            return each!(|i| settled(
                settled(sums[i].wrapping_shr(self.scale)).wrapping_add(parked(&self.wholes[i]))
            ));
        }
        let (wholes, scale) = (each!(|i| parked(&self.wholes[i])), parked(&self.scale) as i32);
        each!(|i| settled(wholes[i].wrapping_add((mul_wide(sums[i], scale) >> 32) as i32)))
    }
}
