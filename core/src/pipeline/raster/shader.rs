//! What the rasterizer needs to know of the code that colours pixels.

/// When a pixel that passes the depth test stores its depth.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DepthWrite {
    Always,
    /// Only if the shader keeps the pixel.
    IfKept,
    Never,
}

/// A pixel's interpolated values.
#[derive(Clone, Copy)]
pub(crate) struct Fragment {
    /// v in the high half and u in the low, each as a fraction of one repeat. Whole repeats are dropped.
    pub uv: u32,
    /// Each below 65,536.
    pub varyings: [u32; 6],
    /// The dither threshold, in 0..256.
    pub threshold: u32,
    /// Whether the loop has no registers left, so that the shader had better load its constants as it needs them.
    pub crowded: bool,
}

/// Where a small triangle, or a segment of a large one, lies on its texture. A repeat is 65,536.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(crate) struct Footprint {
    /// The texture coordinates near its middle, with whole repeats.
    pub uv: [i32; 2],
    /// The most that u and v change from one pixel to the next.
    pub steps: [u32; 2],
}

/// The level of its texture that a shader reads at a [`Footprint`].
#[derive(Clone, Copy, Default)]
pub(crate) struct MipLevel {
    pub number: u32,
    /// To be added to every [`Fragment::uv`].
    pub uv_offset: u32,
}

/// How closely interpolation must follow perspective for a shader.
#[derive(Clone, Copy)]
pub(crate) struct Tolerance {
    /// The texture's width and height, which say how much of a repeat a texel is.
    pub texture_size: [u32; 2],
    /// Whether texels have hard edges, which show even a small error.
    pub sharp_texels: bool,
    /// Whether each pixel must lie within half a repeat of its [`Footprint`], so that its whole repeats can be found.
    pub needs_repeats: bool,
    /// Whether footprints matter for this texture, if the shader can read them.
    pub needs_footprints: bool,
    /// The least change of a varying that shows.
    pub varying_step: u32,
    /// Whether even a slight error in a varying can show, as it does in a normal at a toon step.
    pub exact_varyings: bool,
}

/// Colours RGB565 pixels, in [`Fast`](crate::Fast) precision.
pub(crate) trait PixelShader: Copy {
    /// Whether it reads texture coordinates.
    const UV: bool;
    /// How many varyings it reads.
    const VARYINGS: usize;
    /// Whether it reads the dither's threshold.
    const DITHERS: bool;
    const DEPTH_WRITE: DepthWrite;
    /// Whether it needs [`PixelShader::set_footprint`].
    const FOOTPRINT: bool;
    /// Whether the low 10 bits of its varyings do not show. Their steps then need no rounding, and the last varying
    /// can share a word with depth.
    const COARSE_VARYINGS: bool;
    /// Whether it is common and quick enough to be worth the flash of an unrolled loop.
    const UNROLL: bool;
    /// Whether it takes so many registers that a loop should keep its own values in memory.
    const CROWDED: bool;
    /// Whether a triangle has one colour all over.
    const UNIFORM: bool = !Self::UV && Self::VARYINGS == 0;

    /// Called before the pixels of a triangle, with its place in the list of faces.
    fn begin_triangle(&mut self, number: usize);

    /// Called before the pixels of a small triangle, or of a segment.
    fn set_footprint(&mut self, footprint: &Footprint) -> MipLevel;

    /// The new colour of a pixel, or `None` to leave it as it is. `behind` reads its old colour.
    fn shade(&self, fragment: Fragment, behind: impl FnOnce() -> u16) -> Option<u16>;

    /// Two pixels in one word, the first in the low half, if that is quicker than one by one. `next_uv` gives the
    /// texture coordinates of each in turn.
    fn shade_pair(&mut self, next_uv: impl FnMut() -> u32) -> Option<u32>;
}

/// A repeating RGB565 texture that is read at the nearest texel.
pub(crate) trait TexelSource {
    /// Whether it needs [`TexelSource::choose_level`].
    const MIPMAPS: bool;

    /// Picks the mipmap level for these [`Footprint::steps`].
    fn choose_level(&mut self, steps: [u32; 2]);

    /// Fills `pixels` with the texels from `uv` on. That and its `step` are packed as [`Fragment::uv`] is.
    fn copy(&self, uv: u32, step: u32, pixels: &mut [u16]);
}
