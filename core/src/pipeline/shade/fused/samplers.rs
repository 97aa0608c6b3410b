//! Reads a repeating texture for a kernel.
//!
//! A coordinate is a signed 16-bit fraction of one repeat, measured from the texture's middle.
//! Times the side, it gives the texel in the high half and the filter's fraction in the low. So
//! every size is as fast as a power of two, and no coordinate can point outside the texture.
#![expect(unsafe_code, reason = "a bounds check per texel costs a textured room a quarter more cycles")]

use core::marker::PhantomData;

use crate::asset::{TexelFormat, Texture};
use crate::math::hint::{opaque, opaque_address, parked, pinned, settled, together};
use crate::math::wide::{NARROW, divide, mul_short};
use crate::math::{Ints, each};
use crate::pipeline::shade::texels::{blend_spread, weights};
use crate::pixel::{HALF, SPREAD, spread};

/// The longest side for which 16 bits of a repeat are fine enough.
pub(crate) const LONGEST_SIDE: u16 = 1024;

/// What a vertex's texture coordinates need added, to be measured from the middle.
pub(crate) fn uv_offset(texture: &Texture<'_>, bilinear: bool) -> [i32; 2] {
    texture.size().map(|side| {
        let texels = (u32::from(side.div_ceil(2)) << 16) + if bilinear { 0x8000 } else { 0 };
        -divide(texels + u32::from(side / 2), side.into()).0.cast_signed()
    })
}

/// Reads a texture with RGB565 texels or, with `INDEXED`, a palette.
#[derive(Clone, Copy)]
pub(crate) struct Sampler<'a, const BILINEAR: bool, const INDEXED: bool> {
    /// The middle texel; if `INDEXED`, the first, and `middle` is the middle one's index.
    texels: *const u16,
    middle: isize,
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
    #[inline(always)]
    pub fn new(texture: &Texture<'a>) -> Option<Self> {
        let ([width, height], format, (palette, texels)) =
            (texture.size(), texture.format(), texture.contents());
        let readable = if INDEXED { !palette.is_empty() } else { format == TexelFormat::Rgb565 };
        let middle = usize::from(height.div_ceil(2)) * texture.stride() + usize::from(width.div_ceil(2));
        (readable && width.max(height) <= LONGEST_SIDE).then(|| Self {
            texels: texels.as_ptr().cast::<u16>().wrapping_add(if INDEXED { 0 } else { middle }),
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

    /// The texel at `uv`, counted from the middle one, and the fractions in the low halves of x and y.
    #[inline(always)]
    fn locate(&self, uv: u32) -> (isize, i32, i32) {
        let [width, height, stride] =
            if NARROW { self.sides } else { [self.sides[0], self.rows >> 16, (self.rows as i16).into()] };
        let (u, y) = (i32::from(uv as i16), (uv as i32 >> 16) * height);
        let (row, x) = ((y >> 16) * stride, u * if NARROW { width } else { (width as i16).into() });
        let at = if BILINEAR || NARROW {
            row + (x >> 16)
        } else {
            opaque(row as u32) as i32 + mul_short(width, u)
        };
        (opaque(at as u32) as i32 as isize, x, y)
    }

    /// Call it in each turn of a loop, or the compiler gives each half of a word a register of its own.
    #[inline(always)]
    pub fn keep_packed(&mut self) {
        together!(self.rows);
    }

    /// The nearest RGB565 texels at the next two places, in one word. `None` for any other kind of sampler.
    #[inline(always)]
    pub fn two_texels(&self, mut next_uv: impl FnMut() -> u32) -> Option<u32> {
        if BILINEAR || INDEXED {
            return None;
        }
        let own =
            Self { sides: if NARROW { each!(|i| parked(&self.sides[i])) } else { self.sides }, ..*self };
        let mut at = each!(|_i in 0, 1| {
            settled(own.locate(next_uv()).0 as i32) as isize
        });
        together!(at[0], at[1]);
        // SAFETY: as in `sample`.
        Some(unsafe { u32::from(*self.texels.offset(at[0])) | u32::from(*self.texels.offset(at[1])) << 16 })
    }

    /// The RGB565 colour at `uv` times `light`, which is 32 for 1.
    #[inline(always)]
    pub fn rounded(&self, uv: u32, light: u32) -> u16 {
        let color = self.sample(uv, light, self.half) >> 5 & self.mask;
        (color >> 16 | color) as u16
    }

    /// The spread colour at `uv` times `light`, plus `added`. It has five fraction bits.
    #[inline(always)]
    pub fn sample(&self, uv: u32, mut light: u32, added: u32) -> u32 {
        if !BILINEAR {
            // SAFETY: for a side n, `x >> 16` lies in -ceil(n / 2)..ceil(n / 2), so the column counted
            // from the first is below n + n % 2. A `Texture` stores one more column than that, and the
            // same holds for rows.
            return unsafe { self.texel(self.locate(uv).0) }.wrapping_mul(light).wrapping_add(added);
        }
        // Four weights leave no registers to keep these in.
        let mut own = *self;
        if NARROW {
            own.sides = each!(|i| parked(&self.sides[i]));
        } else {
            (own.sides[0], own.rows, own.texels) =
                (parked(&self.sides[0]), parked(&self.rows), parked(&self.texels));
            together!(own.sides[0], own.rows, own.texels, light);
        }
        let (at, x, y) = own.locate(uv);
        let stride = || if NARROW { parked(&self.sides[2]) as isize } else { (own.rows as i16).into() };
        let (mut row, mut pairs) = (opaque_address(own.texels.wrapping_offset(at)), [0; 2]);
        // SAFETY: as above, all four texels exist.
        unsafe {
            if !NARROW && !INDEXED {
                pairs = each!(|i in 0, 1| row.offset(i as isize * stride()).cast::<u32>().read_unaligned());
                together!(pairs[0], pairs[1]);
            }
            let weights = weights(x as u32 & 0xFFFF, y as u32 & 0xFFFF, light);
            let sum = blend_spread(
                weights,
                if NARROW { 0 } else { added },
                #[inline(always)]
                |i, j| {
                    if INDEXED {
                        self.texel(at + i as isize * stride() + j as isize)
                    } else if NARROW {
                        if (i, j) == (1, 0) {
                            row = opaque_address(row.offset(stride()));
                        }
                        spread(parked(&*row.add(j)))
                    } else {
                        settled(
                            [pairs[i] << 16 | pairs[i] & 0xFFFF, pairs[i] & !0xFFFF | pairs[i] >> 16][j]
                                as i32,
                        ) as u32
                            & self.mask
                    }
                },
            );
            if NARROW { sum.wrapping_add(added) } else { sum }
        }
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
