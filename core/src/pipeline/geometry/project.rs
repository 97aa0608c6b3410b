//! Places a meshlet's vertices: in a band, and on their texture.

use super::transform::ClipTransform;
use super::view::View;
use super::{Outcodes, ScreenVertex, Vertices};
use crate::Precision;
use crate::math::wide::{THUMB1, leading_zeros, mul_wide};
use crate::math::{Ints, each, hint, magnitude};
use crate::pipeline::Rect;
use crate::precision::{Divisor, Stored};

/// Bits of an outcode. The low four are before and after the band, in x and then in y.
const NEAR: u8 = 16;
const FAR: u8 = 32;
/// The vertex is outside the guard band, near or far, so it has no screen position.
pub(crate) const CLIP: u8 = 128;

/// From one object's clip space to one band.
#[derive(Clone, Copy)]
pub(crate) struct Viewport {
    /// The picture's centre, in sub-pixels from the centre of the band's first pixel.
    pub(super) center: [i32; 2],
    pub(super) guard_bits: u32,
    /// The band's right and bottom edges, likewise.
    pub ends: [i32; 2],
    /// Scales 1 / w so that the frame's nearest point has a depth just below 2^30.
    depth_shift: i32,
}

impl Viewport {
    /// Everything in the frame has a w above `2^nearest_exponent`.
    pub fn new<P: Precision>(
        view: &View,
        area: &Rect,
        to_clip: &ClipTransform,
        nearest_exponent: i32,
    ) -> Self {
        let sub = |pixels: u16| i32::from(pixels) << P::SUBPIXEL_BITS;
        Self {
            center: [view.center[0] - sub(area.left), view.center[1] - sub(area.top)],
            guard_bits: view.guard_bits,
            ends: [sub(area.width()) - sub(1) / 2, sub(area.height()) - sub(1) / 2],
            depth_shift: 29 + to_clip.transform.exponent - nearest_exponent,
        }
    }

    /// The x, y and depth of a point in the guard band, between near and far, under perspective.
    #[inline(always)]
    pub(super) fn divide<P: Precision>(&self, point: [i32; 2], w: Divisor<P>) -> Ints {
        let dropped = 28 - if P::FINE { self.guard_bits } else { 14 };
        let [x, y] = each!(|axis in 0, 1| self.center[axis] + ((w.ratio(point[axis]) + (1 << (dropped - 1))) >> dropped));
        [x, y, depth(w, (self.depth_shift - w.headroom as i32).clamp(0, 31) as u32)]
    }

    /// The same for either kind of camera.
    #[inline(never)]
    pub fn project_point<P: Precision>(&self, to_clip: &ClipTransform, &[x, y, w]: &Ints) -> Ints {
        let [x, y, depth] = self.divide([x, y], Divisor::<P>::shared(to_clip.guard(w)));
        [x, y, to_clip.orthographic.map_or(depth, |linear| linear.depth(w - to_clip.near))]
    }

    /// The depth of a point with this `w`, under perspective.
    #[inline(always)]
    pub fn depth_at<P: Precision>(&self, w: i32) -> i32 {
        self.divide([0; 2], Divisor::<P>::shared(w))[2]
    }

    /// The sides of the band that a projected point lies beyond. They stand half a pixel out from
    /// the outer pixel centres, so that no rounding brings a rejected triangle back in.
    #[inline(always)]
    pub(super) fn outcode<P: Precision>(&self, x: i32, y: i32) -> u8 {
        let start = -(1 << (P::SUBPIXEL_BITS - 1));
        let margins = [x - start, self.ends[0] - x, y - start, self.ends[1] - y];
        let bits = each!(|side in 0, 1, 2, 3| margins[side] as u32 >> 31 << side);
        (bits[0] | bits[1] | bits[2] | bits[3]) as u8
    }

    /// The outcode of a point that cannot be projected.
    #[cold]
    #[inline(never)]
    fn clipped_outcode<P: Precision>(&self, to_clip: &ClipTransform, x: i32, y: i32, w: i32) -> u8 {
        let mut code = CLIP | if w < to_clip.near { NEAR } else { 0 } | if w > to_clip.far { FAR } else { 0 };
        // In whole pixels and 16-bit coordinates, with a margin for what those lose.
        let w = to_clip.guard(w);
        let zeros = leading_zeros(magnitude(x) | magnitude(y) | magnitude(w) | 1) - 1;
        let (short, guard) = (|value: i32| (value << zeros) >> 16, self.guard_bits - P::SUBPIXEL_BITS);
        // The sides below stand up to two pixels outside the band. Behind the eye, that would put more points beyond them.
        let margin = (4 << guard) - 2 * short(w).min(0);
        for axis in 0..2 {
            let scaled = short([x, y][axis]) << guard;
            let start = (-self.center[axis] >> P::SUBPIXEL_BITS) - 1;
            let end = ((self.ends[axis] - self.center[axis]) >> P::SUBPIXEL_BITS) + 1;
            let inside = [scaled + margin - short(w) * start, short(w) * end - (scaled - margin)];
            code |= ((inside[0] as u32 >> 31 | inside[1] as u32 >> 31 << 1) << (2 * axis)) as u8;
        }
        code
    }

    /// Projects those of a meshlet's vertices that can be, and sets the `outcodes` of all. Without those, none may need
    /// clipping. `base` is where the meshlet's centre lands.
    #[inline(never)]
    pub fn project<P: Precision>(
        &self,
        to_clip: &ClipTransform,
        base: &[i64; 3],
        offsets: &[[P::Offset; 3]],
        vertices: &mut Vertices<P>,
        outcodes: Option<&mut Outcodes>,
    ) {
        // Copies on the stack are addressed from the stack pointer, which frees registers.
        let (rows, base, viewport) = (&{ to_clip.transform.rows }, &{ *base }, *self);
        let (near, range, orthographic) =
            (to_clip.near, to_clip.far.abs_diff(to_clip.near), to_clip.orthographic.is_some());
        let (unclipped, mut outcodes) =
            (outcodes.is_none(), outcodes.map_or(&mut [][..], |all| all).iter_mut());
        let mut set_outcode = |outcode: u8| outcodes.next().into_iter().for_each(|place| *place = outcode);
        hint::zip_each(
            offsets,
            vertices,
            #[inline(always)]
            |offset, vertex| {
                let offset = each!(|i| offset[i].into());
                let point @ [x, y, w] =
                    each!(|i| hint::barrier(P::transform(base[i], hint::reload_each(&rows[i]), offset)));
                let is_inside = |guard: i32| {
                    let within = |value: i32| (value + guard) as u32 <= (guard as u32).wrapping_mul(2);
                    w.wrapping_sub(near) as u32 <= range && within(x) && within(y)
                };
                let [x, y, depth] = if !orthographic && (unclipped || is_inside(w)) {
                    viewport.divide([x, y], Divisor::<P>::new(w))
                } else if orthographic && is_inside(to_clip.guard(w)) {
                    self.project_point::<P>(to_clip, &{ point })
                } else {
                    return set_outcode(self.clipped_outcode::<P>(to_clip, x, y, w));
                };
                (vertex.position, vertex.depth) = (P::position(x, y), depth);
                if !unclipped {
                    set_outcode(viewport.outcode::<P>(x, y));
                }
            },
        );
    }

    /// Whether [`Viewport::project_short`] can take a matrix with this shift.
    #[inline(always)]
    pub fn takes_short(&self, shift: u32) -> bool {
        self.depth_shift < 32 && (THUMB1 || shift <= 14)
    }

    /// Projects with 32-bit products and no outcodes, for a [`Fast`](crate::Fast) meshlet that needs no clipping and
    /// a matrix that has a `short_shift`. The result is exactly that of [`Viewport::project`].
    #[inline(never)]
    pub fn project_short<P: Precision>(
        &self,
        to_clip: &ClipTransform,
        shift: u32,
        base: &[i64; 3],
        offsets: &[[P::Offset; 3]],
        vertices: &mut Vertices<P>,
    ) {
        let transform = ShortTransform::new(&to_clip.transform.rows, shift, base);
        // The centre has a stored x's bias, and half of what the shift drops, so that it rounds.
        let center = each!(|axis in 0, 1| ((self.center[axis] + [0x8000, 0][axis]) << 14) + (1 << 13));
        let constants = [center[0], center[1], self.depth_shift];
        hint::zip_each(
            offsets,
            vertices,
            #[inline(always)]
            |offset, vertex| {
                let point = transform.apply(offset);
                let w = Divisor::<P>::new(point[2]);
                let mut early = if THUMB1 { [0; 3] } else { hint::reload_each(&constants) };
                hint::together!(early[0], early[1], early[2]);
                let constant = |i: usize| if THUMB1 { hint::reload(&constants[i]) } else { early[i] };
                let [x, y] =
                    each!(|axis in 0, 1| hint::barrier(w.ratio(point[axis]).wrapping_add(constant(axis))));
                vertex.position = P::position((x as u32 >> 14) as i32 - 0x8000, hint::opaque(y >> 14));
                vertex.depth = depth(w, (constant(2) as u32).wrapping_sub(w.headroom));
            },
        );
    }
}

/// Sets each vertex's texture coordinates to `base + (stored << shift)`.
#[inline(always)]
pub(crate) fn expand_uvs<P: Precision>(
    stored: &[[P::Uv; 2]],
    base: [i32; 2],
    shift: u32,
    vertices: &mut Vertices<P>,
) {
    let base = each!(|i in 0, 1| hint::opaque(base[i]));
    let scale = hint::opaque(1i32 << shift);
    let expand = |uv: &[P::Uv; 2], vertex: &mut ScreenVertex<P>| {
        vertex.uv = each!(|i in 0, 1| base[i].wrapping_add(scale.wrapping_mul(uv[i].into())));
    };
    if THUMB1 {
        hint::zip_each(stored, vertices, expand);
    } else {
        stored.iter().zip(vertices).for_each(|(uv, vertex)| expand(uv, vertex));
    }
}

/// A vertex's depth under perspective.
#[inline(always)]
fn depth<P: Precision>(w: Divisor<P>, shift: u32) -> i32 {
    if P::FINE { w.reciprocal >> 1 } else { w.reciprocal << 14 }.wrapping_shr(shift) as i32 | 1
}

/// A matrix of 16-bit entries, and where a meshlet's centre lands. Only the fraction of that goes into the sums.
struct ShortTransform {
    /// Row by row: two to a word on a CPU that multiplies by either half.
    entries: [i32; if THUMB1 { 9 } else { 5 }],
    fractions: Ints,
    wholes: Ints,
    /// The fraction bits of a sum or, on a CPU with long multiplies, 2^32 over what those divide by.
    scale: u32,
}

impl ShortTransform {
    #[inline(always)]
    fn new(rows: &[Ints; 3], shift: u32, base: &[i64; 3]) -> Self {
        let entry = |at: usize| rows.as_flattened()[at.min(8)].wrapping_shr(shift);
        Self {
            entries: core::array::from_fn(
                #[inline(always)]
                |at| if THUMB1 { entry(at) } else { entry(2 * at) & 0xFFFF | entry(2 * at + 1) << 16 },
            ),
            fractions: each!(|i| (base[i] as i32 & 0xFFFF).wrapping_shr(shift)),
            wholes: each!(|i| (base[i] >> 16) as i32),
            scale: if THUMB1 { 16u32.wrapping_sub(shift) % 32 } else { 0x1_0000u32.wrapping_shl(shift) },
        }
    }

    #[inline(always)]
    fn apply<T: Stored>(&self, offset: &[T; 3]) -> Ints {
        if THUMB1 {
            // Each number is loaded as it is needed.
            let mut sums = hint::reload_each(&self.fractions);
            each!(|j| {
                let (part, entry): (i32, _) =
                    (offset[j].into(), |i: usize| &self.entries[(3 * i + j) % self.entries.len()]);
                each!(|i| sums[i] =
                    hint::barrier(sums[i].wrapping_add(part.wrapping_mul(hint::reload(entry(i))))));
            });
            return each!(|i| hint::barrier(
                sums[i].wrapping_shr(self.scale).wrapping_add(hint::reload(&self.wholes[i]))
            ));
        }
        let parts: Ints = hint::reload_each(offset).map(Into::into);
        let (mut sums, mut words) = (hint::reload_each(&self.fractions), hint::reload_each(&self.entries));
        hint::together!(sums[0], sums[1], sums[2], words[4]);
        let entry = |at: usize| {
            if at.is_multiple_of(2) { (words[at / 2] as i16).into() } else { words[at / 2] >> 16 }
        };
        each!(|j| each!(
            |i| sums[i] = hint::barrier(sums[i].wrapping_add(parts[j].wrapping_mul(entry(3 * i + j))))
        ));
        let (wholes, scale) = (hint::reload_each(&self.wholes), hint::reload(&self.scale) as i32);
        each!(|i| hint::barrier(wholes[i].wrapping_add((mul_wide(sums[i], scale) >> 32) as i32)))
    }
}
