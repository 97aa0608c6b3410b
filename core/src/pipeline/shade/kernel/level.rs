//! Reads one level of a repeating texture.
//!
//! A coordinate is a signed 16-bit fraction of one repeat, measured from the level's middle. Times the side, it gives
//! the texel in the high half and the filter's fraction in the low. So every size is as fast as a power of two, and no
//! coordinate can point outside the texture.
#![expect(unsafe_code, reason = "a bounds check per texel costs a textured room a quarter more cycles")]

use core::ops::Range;

use crate::asset::{TexelFormat, Texture};
use crate::math::wide::{THUMB1, divide, leading_zeros, mul_short, mul_wide};
use crate::math::{Ints, each, hint};
use crate::pipeline::shade::filter::{Fraction, weighted_sum};
use crate::pixel::{SPREAD, Spread};

/// The longest side for which 16 bits of a repeat are fine enough.
pub(crate) const MAX_SIDE: u32 = 1024;

/// What texture coordinates need added, to be measured from the middle of a level of this `size`.
pub(crate) fn uv_offset(size: [u32; 2], bilinear: bool) -> [i32; 2] {
    size.map(|side| {
        let texels = (side.div_ceil(2) << 16) + if bilinear { 0x8000 } else { 0 };
        -divide(texels + side / 2, side).0.cast_signed()
    })
}

/// Two coordinates as a fragment has them.
#[inline(always)]
pub(super) fn packed([u, v]: [i32; 2]) -> u32 {
    (v << 16) as u32 | u as u32 & 0xFFFF
}

/// [`Spread::truncated`], with its mask at hand.
#[inline(always)]
fn truncated((sum, mask): (u32, u32)) -> u16 {
    let color = sum >> 5 & mask;
    (color >> 16 | color) as u16
}

/// One level of a texture.
#[derive(Clone, Copy)]
pub(crate) struct Level<'a> {
    /// If texels are RGB565: the middle one, and the one above it.
    middle: *const u16,
    above: *const u16,
    /// The width, the height and the stride.
    sides: Ints,
    /// The height in the high half and the stride in the low, where that saves a register.
    rows: i32,
    /// [`SPREAD`] and [`Spread::HALF`], which the compiler would otherwise build afresh at every use.
    mask: u32,
    half: u32,
    /// The middle texel's place in `texels`.
    middle_index: usize,
    texels: &'a [u32],
    palette: &'a [u32],
    format: TexelFormat,
}

impl<'a> Level<'a> {
    /// The texture at its full size. `None` if it is too large.
    #[inline(always)]
    pub fn base(texture: &Texture<'a>) -> Option<Self> {
        let size = each!(|axis in 0, 1| texture.side(axis));
        (size[0].max(size[1]) <= MAX_SIDE).then(|| Self::at(texture, size, 0))
    }

    /// A mipmap level. `None` unless the texture has all of it, and is not too large.
    #[inline(always)]
    pub fn mipmap(texture: &Texture<'a>, number: u32) -> Option<Self> {
        let size = texture.size().map(|side| Texture::side_at(side, number));
        let start = *texture.level_starts().get(number as usize)? as usize;
        let end =
            start.checked_add((Texture::stride_for(size[0]) * Texture::stride_for(size[1])) as usize)?;
        let words = (end as u64 * texture.format().bits() as u64).div_ceil(32);
        (size[0].max(size[1]) <= MAX_SIDE && words <= texture.contents().1.len() as u64)
            .then(|| Self::at(texture, size, start))
    }

    #[inline(always)]
    fn at(texture: &Texture<'a>, [width, height]: [u32; 2], start: usize) -> Self {
        let ((palette, texels), stride) = (texture.contents(), Texture::stride_for(width));
        let middle_index = start + (height.div_ceil(2) * stride + width.div_ceil(2)) as usize;
        let middle = texels.as_ptr().cast::<u16>().wrapping_add(middle_index);
        Self {
            middle,
            above: middle.wrapping_add(stride as usize),
            sides: [hint::pin(width as i32), height as i32, stride as i32],
            rows: (height << 16 | stride) as i32,
            mask: hint::pin(SPREAD),
            half: hint::pin(Spread::HALF),
            middle_index,
            texels,
            palette,
            format: texture.format(),
        }
    }

    pub fn size(&self) -> [u32; 2] {
        [self.sides[0] as u32, self.sides[1] as u32]
    }

    /// The texel at `uv`, counted from the middle one, and the filter's fractions across and up.
    ///
    /// That texel and its neighbours right and above all exist. For a side n, the column lies in
    /// -ceil(n / 2)..ceil(n / 2), so counted from the first it is below n + n % 2. A [`Texture`] stores one more
    /// column than that, and the same holds for rows.
    #[inline(always)]
    fn locate<const BILINEAR: bool>(&self, uv: u32) -> (isize, [Fraction; 2]) {
        let [width, height, stride] =
            if THUMB1 { self.sides } else { [self.sides[0], self.rows >> 16, (self.rows as i16).into()] };
        let (u, y) = (i32::from(uv as i16), (uv as i32 >> 16) * height);
        let (row, mut across) = ((y >> 16) * stride, Fraction::of((u * width) as u32));
        let at = if THUMB1 {
            row + ((u * width) >> 16)
        } else if BILINEAR {
            // One product has the column in its high word and the fraction in its low.
            let x = mul_wide(hint::opaque(uv << 16) as i32, width);
            across = Fraction::of_high(x as u32);
            row + hint::opaque((x >> 32) as i32)
        } else {
            hint::opaque(row) + mul_short(width, u)
        };
        debug_assert!({
            let last =
                self.middle_index.checked_add_signed(at as isize).map(|first| first + stride as usize + 1);
            last.is_some_and(|last| last * self.format.bits() < self.texels.len() * 32)
        });
        (hint::opaque(at) as isize, [across, Fraction::of(y as u32)])
    }

    /// A copy whose sides are loaded here, for a loop that has no registers to keep them in.
    #[inline(always)]
    fn reloaded(&self) -> Self {
        let mut copy = *self;
        if THUMB1 {
            copy.sides = hint::reload_each(&self.sides);
        } else {
            (copy.sides[0], copy.rows) = (hint::reload(&self.sides[0]), hint::reload(&self.rows));
            hint::together!(copy.sides[0], copy.rows);
        }
        copy
    }

    /// The colour at `uv` of an RGB565 texture, times `weight`.
    #[inline(always)]
    pub fn direct<const BILINEAR: bool>(&self, uv: u32, weight: u32) -> Spread {
        Spread(
            if BILINEAR || THUMB1 {
                self.read::<BILINEAR>(uv, weight, false)
            } else {
                self.reloaded().read::<false>(uv, weight, false)
            }
            .0,
        )
    }

    /// The same as the nearest RGB565.
    #[inline(always)]
    pub fn direct_rounded<const BILINEAR: bool>(&self, uv: u32, weight: u32) -> u16 {
        truncated(self.read::<BILINEAR>(uv, weight, true))
    }

    /// The same for the nearest texel, with the level's constants loaded in two groups.
    #[inline(always)]
    pub fn nearest_from_memory(&self, uv: u32, weight: u32) -> u16 {
        let at = hint::barrier(self.reloaded().locate::<false>(uv).0);
        // SAFETY: see `locate`.
        let mut texel = u32::from(hint::reload(unsafe { &*hint::reload(&self.middle).offset(at) }));
        let (mut mask, mut half) = (hint::reload(&self.mask), hint::reload(&self.half));
        hint::together!(texel, mask, half);
        truncated(((texel.wrapping_mul(0x1_0001) & mask).wrapping_mul(weight).wrapping_add(half), mask))
    }

    /// The nearest texels at the next two places, as [`Sample::pair`](super::Sample::pair) lights them: two RGB565 pixels.
    ///
    /// They need no spreading. The mask picks the red and blue of one and the green of the other, and the rest once
    /// the halves are swapped.
    #[inline(always)]
    pub fn nearest_pair(&mut self, mut next_uv: impl FnMut() -> u32, weight: u32, half: u32) -> u32 {
        debug_assert!(self.format == TexelFormat::Rgb565);
        // Or the compiler gives each half of the word a register of its own.
        hint::together!(self.rows, self.sides[0]);
        let level = if THUMB1 { self.reloaded() } else { *self };
        let mut at = each!(|_i in 0, 1| hint::barrier(level.locate::<false>(next_uv()).0));
        hint::together!(at[0], at[1]);
        // SAFETY: see `locate`.
        let both = hint::barrier(unsafe {
            u32::from(*self.middle.offset(at[0])) | u32::from(*self.middle.offset(at[1])) << 16
        });
        let mask = if THUMB1 { hint::reload(&self.mask) } else { self.mask };
        let lit = each!(|i in 0, 1| ((both.rotate_left(16 * i as u32) & mask).wrapping_mul(weight).wrapping_add(half) >> 5) & mask);
        lit[0] | lit[1].rotate_left(16)
    }

    /// A [`Spread`], plus half a step if `raised`. It also returns the mask, which is in a register by then.
    #[inline(always)]
    fn read<const BILINEAR: bool>(&self, uv: u32, mut weight: u32, raised: bool) -> (u32, u32) {
        debug_assert!(self.format == TexelFormat::Rgb565);
        let finished = |(sum, mask): (u32, u32)| (sum.wrapping_add(if raised { self.half } else { 0 }), mask);
        if !BILINEAR {
            // SAFETY: see `locate`.
            let texel = u32::from(unsafe { *self.middle.offset(self.locate::<false>(uv).0) });
            return finished(((texel.wrapping_mul(0x1_0001) & self.mask).wrapping_mul(weight), self.mask));
        }
        hint::together!(weight);
        let (at, [across, up]) = self.reloaded().locate::<true>(uv);
        let (at, rows) = (if THUMB1 { at } else { hint::barrier(at) }, up.split(weight));
        // SAFETY: see `locate`.
        unsafe {
            match THUMB1 {
                true => finished(self.blend_rows(at, across, rows)),
                false => self.blend_words(at, each!(|i in 0, 1| across.split(rows[i])), raised),
            }
        }
    }

    /// Blends a row at a time, which just fits in a Cortex-M0's registers.
    ///
    /// # Safety
    /// The four texels from `at` on must exist.
    #[inline(always)]
    unsafe fn blend_rows(&self, at: isize, across: Fraction, rows: [u32; 2]) -> (u32, u32) {
        let (mut sum, mut row) = (0u32, hint::barrier(self.middle.wrapping_offset(at)));
        let masks = each!(|i in 0, 1| {
            if i == 1 {
                row = hint::barrier(row.wrapping_offset(hint::reload(&self.sides[2]) as isize));
            }
            let early = (i == 1).then(|| across.split(rows[i]));
            let doubled = each!(|j in 0, 1| {
                // SAFETY: the caller guarantees that the texel exists.
                let texel = u32::from(hint::reload(unsafe { &*row.add(j) }));
                hint::barrier(texel << 16 | texel)
            });
            let mask = hint::reload(&self.mask);
            let texels = each!(|j in 0, 1| hint::barrier(doubled[j] & mask));
            let weights = early.unwrap_or_else(|| across.split(rows[i]));
            each!(|j in 0, 1| sum = hint::barrier(texels[j].wrapping_mul(weights[j]).wrapping_add(sum)));
            mask
        });
        (sum, masks[1])
    }

    /// The same with one load to a row, where words need no alignment.
    ///
    /// # Safety
    /// As for [`Level::blend_rows`].
    #[inline(always)]
    unsafe fn blend_words(&self, at: isize, weights: [[u32; 2]; 2], raised: bool) -> (u32, u32) {
        let rows = [hint::reload(&self.middle), hint::reload(&self.above)];
        // SAFETY: the caller guarantees that the texels exist.
        let mut pairs = each!(|i in 0, 1| unsafe { rows[i].offset(at).cast::<u32>().read_unaligned() });
        let (mut mask, mut added) =
            (hint::reload(&self.mask), if raised { hint::reload(&self.half) } else { 0 });
        hint::together!(pairs[0], pairs[1], mask, added);
        let doubled = |pair: u32| [pair << 16 | pair & 0xFFFF, pair & !0xFFFF | pair >> 16];
        let sum = weighted_sum(
            weights,
            added,
            #[inline(always)]
            |i, j| hint::barrier(doubled(pairs[i])[j]) & mask,
        );
        (sum, mask)
    }

    /// The four texels around `uv`, the lower two first, and the filter's fractions. They are spread colours or, with
    /// 32 `BITS`, RGBA8888. 8 stands for either size of palette. Loads whose texels are not used cost nothing.
    #[inline(always)]
    pub(super) fn texels<const BITS: usize>(&self, uv: u32) -> ([u32; 4], [Fraction; 2]) {
        debug_assert!(self.format.bits().max(8) == BITS);
        let ((at, fractions), texels) = (self.locate::<true>(uv), self.texels.as_ptr());
        let first = self.middle_index.wrapping_add_signed(at);
        let texels = each!(|i in 0, 1, 2, 3| {
            let index = first + i % 2 + i / 2 * self.sides[2] as usize;
            // SAFETY: see `locate`. A palette has an entry for any index.
            unsafe {
                match BITS {
                    32 => *texels.add(index),
                    16 => u32::from(*texels.cast::<u16>().add(index)).wrapping_mul(0x1_0001) & SPREAD,
                    _ => {
                        let nibbles = usize::from(self.format == TexelFormat::Indexed4);
                        let byte = usize::from(*texels.cast::<u8>().add(index >> nibbles));
                        *self.palette.get_unchecked(byte >> ((index & nibbles) * 4) & 255 >> (nibbles * 4))
                    }
                }
            }
        });
        (texels, fractions)
    }
}

/// A level of RGB565 texels, for copying the nearest ones along a row.
#[derive(Clone, Copy)]
pub(super) struct RowReader<'a> {
    grid: Option<Grid>,
    level: Level<'a>,
}

/// A quicker way to the texels of a level whose sides are small powers of two. The top bits of each coordinate are
/// then the column and the row, and one multiplication sums them to an address.
#[derive(Clone, Copy)]
struct Grid {
    first: *const u16,
    /// Those bits, once they are shifted to the low byte of each half.
    mask: u32,
    /// Times this, their high half is the texel's index with some zeros after it.
    factor: u32,
    /// From that product to an offset in bytes.
    shift: u32,
}

impl Grid {
    #[inline(always)]
    fn new(level: &Level<'_>) -> Option<Self> {
        let [width, height, stride] = each!(|i| level.sides[i] as u32);
        let fits = width | height < 256 && stride * height <= 256 * width.min(height);
        if !(fits && width.is_power_of_two() && height.is_power_of_two()) {
            return None;
        }
        // The zeros below the column and below the row.
        let zeros = each!(|axis in 0, 1| (leading_zeros([width, height][axis]) - 23) % 16);
        let most = zeros[0].max(zeros[1]);
        Some(Self {
            first: level.middle.wrapping_sub((height.div_ceil(2) * stride + width.div_ceil(2)) as usize),
            mask: (width - 1) << zeros[0] | (height - 1) << 16 << zeros[1],
            factor: 1 << 16 << (most - zeros[0]) | stride << (most - zeros[1]),
            shift: 15 + most,
        })
    }
}

impl<'a> RowReader<'a> {
    #[inline(always)]
    pub fn new(level: &Level<'a>) -> Self {
        debug_assert!(level.format == TexelFormat::Rgb565);
        Self { grid: Grid::new(level), level: *level }
    }

    /// [`TexelSource::copy`](crate::pipeline::raster::TexelSource::copy), for coordinates from the level's middle.
    #[inline(always)]
    pub fn copy(&self, uv: u32, step: u32, pixels: &mut [u16]) {
        let Some(Grid { first, mask, factor, shift }) = self.grid else {
            return self.copy_any_size(uv, step, pixels);
        };
        let place = |uv: u32| {
            let offset = ((uv >> 8 & mask).wrapping_mul(factor) >> shift) as usize;
            debug_assert!(
                offset.is_multiple_of(2) && offset / 2 < (self.level.sides[1] * self.level.sides[2]) as usize
            );
            offset as isize
        };
        // SAFETY: the mask leaves only columns and rows that the level has. A grid counts from the level's corner.
        unsafe { step_along(uv.wrapping_add(0x8000_8000), step, pixels, first, place) };
    }

    #[inline(never)]
    fn copy_any_size(&self, uv: u32, step: u32, pixels: &mut [u16]) {
        let level = self.level;
        // SAFETY: see `locate`.
        unsafe { step_along(uv, step, pixels, level.middle, |uv| 2 * level.locate::<false>(uv).0) };
    }
}

/// Fills `pixels` with the texel at each step from `uv` on.
///
/// # Safety
/// For any coordinates, `place` must give the bytes from `first` to a texel.
#[inline(always)]
unsafe fn step_along(
    mut uv: u32,
    step: u32,
    pixels: &mut [u16],
    first: *const u16,
    place: impl Fn(u32) -> isize,
) {
    let (len, Range { start: mut at, end }) = (pixels.len(), pixels.as_mut_ptr_range());
    macro_rules! copy {
        ($($i:literal),*) => {
            if THUMB1 {
                // SAFETY: the counts add up to the length.
                $(unsafe { at.add($i).write(*first.byte_offset(place(uv))) };
                uv = hint::barrier(uv.wrapping_add(hint::reload(&step)));)*
            } else {
                // Loads that follow each other take half of the time.
                let mut places = [$({ let _ = $i; let place = place(uv); uv = hint::opaque(uv.wrapping_add(step)); place }),*];
                hint::together!($(places[$i]),*);
                // SAFETY: as above, and `place` gives the offsets of texels.
                let mut texels = [$(u32::from(unsafe { *first.byte_offset(places[$i]) })),*];
                hint::together!($(texels[$i]),*);
                $(unsafe { at.add($i).write(texels[$i] as u16) };)*
            }
            at = hint::barrier(at.wrapping_add([$($i),*].len()));
        };
    }
    if len & 1 != 0 {
        copy!(0);
    }
    if len & 2 != 0 {
        copy!(0, 1);
    }
    while at != end {
        copy!(0, 1, 2, 3);
    }
}
