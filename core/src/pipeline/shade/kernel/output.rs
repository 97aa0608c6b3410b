//! A kernel's last stage: what becomes of a lit pixel.

use crate::pipeline::raster::DepthWrite;
use crate::pipeline::shade::DrawState;
use crate::pixel::{Spread, dither};

/// An alpha of 1.
pub(super) const FULL_ALPHA: u32 = 32;

/// Alphas are out of [`FULL_ALPHA`].
pub(crate) trait Output: Copy {
    const DEPTH_WRITE: DepthWrite;
    /// Whether it reads the dither's threshold. In a picture without dither, every threshold rounds to nearest.
    const DITHERS: bool = true;
    /// Whether it stores every pixel as it is.
    const OPAQUE: bool = false;

    fn new(state: &DrawState<'_>) -> Self;

    /// Whether a pixel with this alpha is lit and stored.
    fn keeps(&self, alpha: u32) -> bool;

    /// The RGB565 pixel to store. `behind` reads the one that is there.
    #[inline(always)]
    fn write(&self, color: Spread, _alpha: u32, threshold: u32, _behind: impl FnOnce() -> u16) -> u16 {
        color.dithered(if Self::DITHERS { threshold } else { dither::ROUND })
    }
}

/// Stores every pixel.
#[derive(Clone, Copy)]
pub(crate) struct Opaque<const DITHER: bool>;

impl<const DITHER: bool> Output for Opaque<DITHER> {
    const DEPTH_WRITE: DepthWrite = DepthWrite::Always;
    const DITHERS: bool = DITHER;
    const OPAQUE: bool = true;

    fn new(_: &DrawState<'_>) -> Self {
        Self
    }

    #[inline(always)]
    fn keeps(&self, _alpha: u32) -> bool {
        true
    }
}

/// Stores the pixels that are opaque, and discards the others.
#[derive(Clone, Copy)]
pub(crate) struct AlphaTest;

impl Output for AlphaTest {
    const DEPTH_WRITE: DepthWrite = DepthWrite::IfKept;

    fn new(_: &DrawState<'_>) -> Self {
        Self
    }

    #[inline(always)]
    fn keeps(&self, alpha: u32) -> bool {
        alpha >= FULL_ALPHA
    }
}

/// Blends pixels over what is there, and writes no depth.
#[derive(Clone, Copy)]
pub(crate) struct Blend {
    /// Out of 256.
    opacity: u32,
}

impl Output for Blend {
    const DEPTH_WRITE: DepthWrite = DepthWrite::Never;

    fn new(state: &DrawState<'_>) -> Self {
        Self { opacity: state.opacity() }
    }

    #[inline(always)]
    fn keeps(&self, alpha: u32) -> bool {
        alpha != 0
    }

    #[inline(always)]
    fn write(&self, color: Spread, alpha: u32, threshold: u32, behind: impl FnOnce() -> u16) -> u16 {
        color.over(behind(), (alpha * self.opacity + 128) >> 8).dithered(threshold)
    }
}

/// Stores depth, and leaves colour as it is.
#[derive(Clone, Copy)]
pub(crate) struct DepthOnly;

impl Output for DepthOnly {
    const DEPTH_WRITE: DepthWrite = DepthWrite::Always;
    const DITHERS: bool = false;

    fn new(_: &DrawState<'_>) -> Self {
        Self
    }

    #[inline(always)]
    fn keeps(&self, _alpha: u32) -> bool {
        false
    }
}
