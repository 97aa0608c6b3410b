//! Reads a repeating texture for a kernel.
//!
//! A coordinate is a signed 16-bit fraction of one repeat, measured from the texture's middle.
//! Times the side, it gives the texel in the high half and the filter's fraction in the low. So
//! every size is as fast as a power of two, and no coordinate can point outside the texture.
#![expect(unsafe_code, reason = "a bounds check per texel costs a textured room a quarter more cycles")]

use core::marker::PhantomData;

use crate::asset::{TexelFormat, Texture};
use crate::math::compact::looped;
use crate::math::hint::{opaque, opaque_address, parked, pinned, settled, together};
use crate::math::wide::{NARROW, divide, mul_short, mul_wide};
use crate::math::{Ints, each};
use crate::pipeline::shade::texels::{Fraction, blend_spread};
use crate::pixel::{HALF, SPREAD};

/// The longest side for which 16 bits of a repeat are fine enough.
const LONGEST_SIDE: u16 = 1024;

/// Whether a sampler can read it.
#[inline(always)]
pub(crate) fn reads(texture: &Texture<'_>) -> bool {
    texture.format() != TexelFormat::Rgba8888 && texture.size()[0].max(texture.size()[1]) <= LONGEST_SIDE
}

/// What a vertex's texture coordinates need added, to be measured from the middle.
pub(crate) fn uv_offset(texture: &Texture<'_>, bilinear: bool) -> [i32; 2] {
    looped!(|axis in 0, 1| {
        let side = texture.side(axis);
        let texels = (side.div_ceil(2) << 16) + if bilinear { 0x8000 } else { 0 };
        -divide(texels + side / 2, side).0.cast_signed()
    })
}

/// From a spread colour with five fraction bits, and its mask, to RGB565.
#[inline(always)]
fn folded((product, mask): (u32, u32)) -> u16 {
    let color = product >> 5 & mask;
    (color >> 16 | color) as u16
}

/// Reads a texture with RGB565 texels or, with `INDEXED`, a palette.
#[derive(Clone, Copy)]
pub(crate) struct Sampler<'a, const BILINEAR: bool, const INDEXED: bool> {
    /// The middle texel; if `INDEXED`, the first, and `middle` is the middle one's index.
    texels: *const u16,
    middle: isize,
    /// A row on from `texels`.
    above: *const u16,
    /// The width, the height and the stride.
    sides: Ints,
    /// The height in the high half and the stride in the low, where that saves a register.
    rows: i32,
    /// [`SPREAD`] and [`HALF`], which the compiler would otherwise build afresh at every use.
    pub mask: u32,
    pub half: u32,
    /// 16 spread colours if `nibbles` is 1, and 256 if it is 0.
    palette: *const u32,
    nibbles: u32,
    texture: PhantomData<&'a [u32]>,
}

impl<'a, const BILINEAR: bool, const INDEXED: bool> Sampler<'a, BILINEAR, INDEXED> {
    /// `None` if the texture is too large, or has other texels.
    #[cfg_attr(compact, inline(never))]
    #[cfg_attr(not(compact), inline(always))]
    pub fn new(texture: &Texture<'a>) -> Option<Self> {
        let ([width, height], format) = (texture.size(), texture.format());
        if !reads(texture) || INDEXED == (format == TexelFormat::Rgb565) {
            return None;
        }
        let (palette, texels) = texture.contents();
        let middle = usize::from(height.div_ceil(2)) * texture.stride() + usize::from(width.div_ceil(2));
        Some(Self {
            texels: texels.as_ptr().cast::<u16>().wrapping_add(if INDEXED { 0 } else { middle }),
            above: texels
                .as_ptr()
                .cast::<u16>()
                .wrapping_add(middle + if BILINEAR { texture.stride() } else { 0 }),
            middle: middle.cast_signed(),
            sides: [pinned(width.into()) as i32, height.into(), texture.stride() as i32],
            rows: i32::from(height) << 16 | texture.stride() as i32,
            mask: pinned(SPREAD),
            half: pinned(HALF),
            palette: palette.as_ptr(),
            nibbles: (format == TexelFormat::Indexed4).into(),
            texture: PhantomData,
        })
    }

    /// The texel at `uv`, counted from the middle one, and the filter's fractions across and up.
    #[inline(always)]
    fn locate(&self, uv: u32) -> (isize, [Fraction; 2]) {
        let [width, height, stride] =
            if NARROW { self.sides } else { [self.sides[0], self.rows >> 16, (self.rows as i16).into()] };
        let (u, y) = (i32::from(uv as i16), (uv as i32 >> 16) * height);
        let (row, mut across) = ((y >> 16) * stride, Fraction::of((u * width) as u32));
        let at = if NARROW {
            row + ((u * width) >> 16)
        } else if BILINEAR {
            // One product has the column in its high word and the fraction in its low.
            let x = mul_wide(opaque(uv << 16) as i32, width);
            across = Fraction::of_high(x as u32);
            row + opaque((x >> 32) as u32) as i32
        } else {
            opaque(row as u32) as i32 + mul_short(width, u)
        };
        (opaque(at as u32) as i32 as isize, [across, Fraction::of(y as u32)])
    }

    /// Call it in each turn of a loop, or the compiler gives each half of a word a register of its own.
    #[inline(always)]
    pub fn keep_packed(&mut self) {
        if !BILINEAR {
            together!(self.rows);
        }
    }

    /// The nearest RGB565 texels at the next two places, in one word. `None` for any other kind of sampler.
    #[inline(always)]
    pub fn two_texels(&self, mut next_uv: impl FnMut() -> u32) -> Option<u32> {
        if BILINEAR || INDEXED {
            return None;
        }
        let own = if NARROW { self.fetched() } else { *self };
        let mut at = each!(|_i in 0, 1| {
            settled(own.locate(next_uv()).0 as i32) as isize
        });
        together!(at[0], at[1]);
        // SAFETY: as in `read`.
        Some(unsafe { u32::from(*self.texels.offset(at[0])) | u32::from(*self.texels.offset(at[1])) << 16 })
    }

    /// The RGB565 colour at `uv` times `light`, which is 32 for 1.
    #[inline(always)]
    pub fn rounded(&self, uv: u32, light: u32) -> u16 {
        folded(self.read(uv, light, true))
    }

    /// The same, for [`Kernel::lone_pixel`](super::Kernel::lone_pixel): it loads what it needs in two groups.
    #[inline(always)]
    pub fn rounded_alone(&self, uv: u32, light: u32) -> u16 {
        if BILINEAR || INDEXED || NARROW {
            return self.rounded(uv, light);
        }
        let at = settled(self.fetched().locate(uv).0 as i32) as isize;
        // SAFETY: as in `read`.
        let mut texel = u32::from(parked(unsafe { &*parked(&self.texels).offset(at) }));
        let (mut mask, mut half) = (parked(&self.mask), parked(&self.half));
        together!(texel, mask, half);
        folded(((texel.wrapping_mul(0x1_0001) & mask).wrapping_mul(light).wrapping_add(half), mask))
    }

    /// A copy whose sides are loaded here.
    #[inline(always)]
    fn fetched(&self) -> Self {
        let mut own = *self;
        if NARROW {
            own.sides = each!(|i| parked(&self.sides[i]));
        } else {
            (own.sides[0], own.rows) = (parked(&self.sides[0]), parked(&self.rows));
            together!(own.sides[0], own.rows);
        }
        own
    }

    /// The spread colour at `uv` times `light`, with five fraction bits. If `raised`, dropping those rounds it.
    #[inline(always)]
    pub fn sample(&self, uv: u32, light: u32, raised: bool) -> u32 {
        if BILINEAR || NARROW {
            self.read(uv, light, raised).0
        } else {
            self.fetched().read(uv, light, raised).0
        }
    }

    /// [`Sampler::sample`], and the mask, which is in a register by then.
    #[inline(always)]
    fn read(&self, uv: u32, mut light: u32, raised: bool) -> (u32, u32) {
        let finished = |(sum, mask): (u32, u32)| (sum.wrapping_add(if raised { self.half } else { 0 }), mask);
        if !BILINEAR {
            // SAFETY: for a side n, `x >> 16` lies in -ceil(n / 2)..ceil(n / 2), so the column counted
            // from the first is below n + n % 2. A `Texture` stores one more column than that, and the
            // same holds for rows.
            return finished((unsafe { self.texel(self.locate(uv).0) }.wrapping_mul(light), self.mask));
        }
        // Four weights leave no registers to keep the sides in.
        together!(light);
        let (at, [across, up]) = self.fetched().locate(uv);
        let (at, rows) = (if NARROW { at } else { settled(at as i32) as isize }, up.split(light));
        let weights = || each!(|i in 0, 1| across.split(rows[i]));
        // SAFETY: as above, all four texels exist.
        unsafe {
            if INDEXED {
                finished((
                    blend_spread(
                        weights(),
                        0,
                        #[inline(always)]
                        |i, j| self.texel(at + i as isize * self.stride() + j as isize),
                    ),
                    self.mask,
                ))
            } else if NARROW {
                finished(self.blend_rows(at, across, rows))
            } else {
                self.blend_words(at, weights(), raised)
            }
        }
    }

    #[inline(always)]
    fn stride(&self) -> isize {
        parked(&self.sides[2]) as isize
    }

    /// Blends RGB565 texels a row at a time, which just fits in a Cortex-M0's registers. Returns the mask too.
    ///
    /// # Safety
    /// The four from `at` on must exist.
    #[inline(always)]
    unsafe fn blend_rows(&self, at: isize, across: Fraction, rows: [u32; 2]) -> (u32, u32) {
        let (mut sum, mut row) = (0, opaque_address(self.texels.wrapping_offset(at)));
        let masks = each!(|i in 0, 1| {
            if i == 1 {
                row = opaque_address(row.wrapping_offset(self.stride()));
            }
            let early = (i == 1).then(|| across.split(rows[i]));
            let doubled = each!(|j in 0, 1| {
                // SAFETY: the caller vouches for it.
                let texel = u32::from(parked(unsafe { &*row.add(j) }));
                settled((texel << 16 | texel) as i32) as u32
            });
            let mask = parked(&self.mask);
            let texels = each!(|j in 0, 1| settled((doubled[j] & mask) as i32) as u32);
            let weights = early.unwrap_or_else(|| across.split(rows[i]));
            each!(|j in 0, 1| sum = settled(texels[j].wrapping_mul(weights[j]).wrapping_add(sum) as i32) as u32);
            mask
        });
        (sum, masks[1])
    }

    /// The same with one load to a row, where words need no alignment.
    ///
    /// # Safety
    /// As for [`Sampler::blend_rows`].
    #[inline(always)]
    unsafe fn blend_words(&self, at: isize, weights: [[u32; 2]; 2], raised: bool) -> (u32, u32) {
        let rows = [parked(&self.texels), parked(&self.above)];
        // SAFETY: the caller vouches for them.
        let mut pairs = each!(|i in 0, 1| unsafe { rows[i].offset(at).cast::<u32>().read_unaligned() });
        let (mut mask, mut added) = (parked(&self.mask), if raised { parked(&self.half) } else { 0 });
        together!(pairs[0], pairs[1], mask, added);
        let doubled = |pair: u32| [pair << 16 | pair & 0xFFFF, pair & !0xFFFF | pair >> 16];
        let sum = blend_spread(
            weights,
            added,
            #[inline(always)]
            |i, j| settled(doubled(pairs[i])[j] as i32) as u32 & mask,
        );
        (sum, mask)
    }

    /// # Safety
    /// The texel `at` places from the middle one must exist.
    #[inline(always)]
    unsafe fn texel(&self, at: isize) -> u32 {
        // SAFETY: the caller vouches for the texel, and the palette has an entry for any index.
        unsafe {
            if INDEXED {
                let index = (self.middle + at) as usize;
                let byte = u32::from(*self.texels.cast::<u8>().add(index >> self.nibbles));
                let entry = byte >> ((index as u32 & self.nibbles) * 4) & 255 >> (self.nibbles * 4);
                *self.palette.add(entry as usize)
            } else {
                u32::from(*self.texels.offset(at)).wrapping_mul(0x1_0001) & self.mask
            }
        }
    }
}
