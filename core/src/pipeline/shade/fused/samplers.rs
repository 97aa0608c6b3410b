//! Reads a repeating texture for a kernel.
//!
//! A coordinate is a signed 16-bit fraction of one repeat, measured from the texture's middle.
//! Times the side, it gives the texel in the high half and the filter's fraction in the low. So
//! every size is as fast as a power of two, and no coordinate can point outside the texture.
#![expect(unsafe_code, reason = "a bounds check per texel costs a textured room a quarter more cycles")]

use core::marker::PhantomData;

use crate::asset::{TexelFormat, Texture};
use crate::math::each;
use crate::math::hint::{opaque, pinned};
use crate::math::wide::{NARROW, divide};
use crate::pipeline::shade::texels::blend_spread;
use crate::pixel::{SPREAD, spread};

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
    /// The height in the high half and the width in the low, to save a register.
    size: u32,
    stride: i16,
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
            size: u32::from(height) << 16 | u32::from(width),
            stride: texture.stride() as i16,
            palette: palette.as_ptr(),
            nibbles: (format == TexelFormat::Indexed4).into(),
            texture: PhantomData,
        })
    }

    /// The texel at `uv`, counted from the middle one, and the fractions in the low halves of x and y.
    #[inline(always)]
    fn locate(&self, uv: u32) -> (isize, i32, i32) {
        let x = i32::from(uv as i16) * i32::from(self.size as i16);
        let y = (uv as i32 >> 16) * (self.size as i32 >> 16);
        (opaque(((y >> 16) * i32::from(self.stride) + (x >> 16)) as u32) as i32 as isize, x, y)
    }

    /// The nearest RGB565 texels at two places, in one word. `None` for any other kind of sampler.
    #[inline(always)]
    pub fn two_texels(&self, uv: [u32; 2]) -> Option<u32> {
        if BILINEAR || INDEXED {
            return None;
        }
        let at = [self.locate(uv[0]).0, self.locate(uv[1]).0];
        // SAFETY: as in `sample`.
        Some(unsafe { u32::from(*self.texels.offset(at[0])) | u32::from(*self.texels.offset(at[1])) << 16 })
    }

    /// The spread colour at `uv` times `light`, which is 32 for 1: it has five fraction bits.
    #[inline(always)]
    pub fn sample(&self, uv: u32, light: u32) -> u32 {
        let ((at, x, y), stride) = (self.locate(uv), isize::from(self.stride));
        // SAFETY: for a side n, `x >> 16` lies in -ceil(n / 2)..ceil(n / 2), so the column counted
        // from the first is below n + n % 2. A `Texture` stores one more column than that, and the
        // same holds for rows. So all four texels exist.
        unsafe {
            if BILINEAR {
                let row = |i: usize| self.neighbours(at + i as isize * stride);
                blend_spread(row, x as u32 & 0xFFFF, y as u32 & 0xFFFF, light)
            } else {
                self.texel(at).wrapping_mul(light)
            }
        }
    }

    /// # Safety
    /// The texel `at` places from the middle one must exist, and the one after it.
    #[inline(always)]
    unsafe fn neighbours(&self, at: isize) -> [u32; 2] {
        // SAFETY: the caller vouches for both.
        unsafe {
            if INDEXED || NARROW {
                return [self.texel(at), self.texel(at + 1)];
            }
            let both = self.texels.offset(at).cast::<u32>().read_unaligned();
            each!(|i in 0, 1| pinned([both << 16 | both & 0xFFFF, both & !0xFFFF | both >> 16][i]) & pinned(SPREAD))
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
                spread(*self.texels.offset(at))
            }
        }
    }
}
