//! The renderer: a picture's size and format, and the buffers that it takes.

use super::prebuilt::Piece;
use super::{Frame, Plan, Scratch, Workspace, compose, cull, one_buffer};
use crate::pipeline::post::antialias;
use crate::pipeline::shade::lighting::LightTotals;
use crate::pipeline::{Extent, Rect};
use crate::pixel::Format;
use crate::pixel::packing::Packer;
use crate::scene::{Light, Object, Outline, Scene};
use crate::styles::linked;
use crate::{Error, Precision, Styles};

/// A picture's size and pixel format, and the code that draws it. It keeps nothing between frames.
///
/// ```
/// use fixel::asset::{MeshBuilder, Vertex};
/// use fixel::math::Vec3;
/// use fixel::pixel::{Color, Format};
/// use fixel::scene::{Camera, Light, Material, Object, Scene};
/// use fixel::{Fast, Renderer, Scratch};
///
/// const RENDERER: Renderer<Fast> = Renderer::new(240, 240, Format::Rgb565Be);
///
/// let (corners, mut storage) = ([Vec3::X, Vec3::Y, -Vec3::X].map(Vertex::at), [0; 32]);
/// let mesh = MeshBuilder::new(&corners, &[[0, 1, 2]]).build::<Fast>(&mut storage)?;
/// let scene = Scene::new(
///     Camera::looking_at(Vec3::of(0.0, 0.5, 3.0), Vec3::ZERO),
///     [Object::new(mesh, Material::default())],
///     [Light::Directional { direction: -Vec3::Z, color: Color::WHITE }],
/// );
///
/// let mut scratch = Scratch::<Fast, [_; 2]>::new();
/// let (mut color, mut depth) = ([0; RENDERER.color_len(16)], [0; RENDERER.depth_len(16)]);
/// let mut frame = RENDERER.frame(&scene, &mut scratch)?;
/// let mut lit = 0;
/// while let Some(band) = frame.next_band(&mut color, &mut depth)? {
///     let (area, bytes) = (band.area(), band.into_bytes()); // send these to the panel
///     lit += bytes.iter().filter(|&&byte| byte != 0).count();
/// }
/// assert!(lit > 10_000);
/// # Ok::<(), fixel::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Renderer<P: Precision> {
    pub(super) size: [u16; 2],
    pub(super) format: Format,
    pub(crate) quarter_turns: u8,
    /// The styles that the lengths of buffers allow for.
    pub(super) room: Styles,
    pub(super) code: &'static Code<P>,
    pub(super) pack: Option<Packer>,
}

/// Drawing code is reached only through this, and is compiled for one renderer's styles.
pub(super) struct Code<P: Precision> {
    pub cull: for<'a> fn(&mut Plan<'a, P>, &'a mut [Extent]) -> Result<(), Error>,
    pub buffer_lens: fn(&Plan<'_, P>, &Rect) -> (usize, usize),
    pub draw: DrawBand<P>,
    /// Empty but in the C library.
    pub pieces: &'static [&'static Piece<P>],
    pub draws_sprites: bool,
}

/// The signature of [`compose::draw`].
type DrawBand<P> = fn(
    &Plan<'_, P>,
    &Rect,
    &mut Workspace<P>,
    &mut [u16],
    &mut [<P as Precision>::Depth],
) -> Result<usize, Error>;

impl<P: Precision> Code<P> {
    pub const fn link<const LINKED: u64>() -> Self {
        Self {
            cull: cull::cull::<P, LINKED>,
            buffer_lens: compose::buffer_lens::<P, LINKED>,
            draw: compose::draw::<P, LINKED>,
            pieces: &[],
            draws_sprites: linked!(SPRITES),
        }
    }
}

impl<P: Precision> Renderer<P> {
    /// Draws every style, at the price of linking them all. Its buffer lengths allow for a plain
    /// outline; see [`Renderer::with_room_for`].
    pub const fn new(width: u16, height: u16, format: Format) -> Self {
        Self::with_styles::<{ Styles::ALL.bits() }>(width, height, format).with_room_for(Styles::OUTLINE)
    }

    /// Links only `STYLES`, which is [`Styles::bits`] of what the scene needs.
    pub const fn with_styles<const STYLES: u64>(width: u16, height: u16, format: Format) -> Self {
        Self {
            size: [width, height],
            format,
            quarter_turns: 0,
            room: Styles::from_bits(STYLES),
            code: &const { Code::link::<STYLES>() },
            pack: if const { Styles::from_bits(STYLES).contains(Styles::PACKING) } {
                format.packer()
            } else {
                None
            },
        }
    }

    /// Turns the picture clockwise on the panel, at no cost. Width and height stay the panel's.
    #[must_use]
    pub const fn turned(self, quarter_turns: u8) -> Self {
        Self { quarter_turns, ..self }
    }

    /// Makes the lengths of buffers allow for `styles`, in place of those that are linked. Outlines take
    /// more rows, and anti-aliasing more colour. [`Frame::next_band`] makes lower bands if it lacks room.
    #[must_use]
    pub const fn with_room_for(self, styles: Styles) -> Self {
        Self { room: styles, ..self }
    }

    /// The picture's width and height.
    pub const fn size(&self) -> [u16; 2] {
        self.size
    }

    /// The format of finished bands.
    pub const fn format(&self) -> Format {
        self.format
    }

    /// The length of a depth buffer for bands of `rows`, with an outline's margin if there is
    /// [room for](Renderer::with_room_for) one.
    pub const fn depth_len(&self, rows: u16) -> usize {
        let width = if self.room.contains(Styles::WIDE_OUTLINE) { Outline::MAX_WIDTH } else { 1 };
        let (before, after) =
            Outline { width, creases: self.room.contains(Styles::CREASES), ..Outline::DEFAULT }.margin();
        self.band_pixels(rows, if self.room.contains(Styles::OUTLINE) { before + after } else { 0 })
    }

    const fn band_pixels(&self, rows: u16, margin: u16) -> usize {
        let page = self.format.cell().1;
        let rows = (rows.saturating_add(page - 1) & !(page - 1)).saturating_add(margin);
        self.size[0] as usize * if rows < self.size[1] { rows } else { self.size[1] } as usize
    }

    /// The length of a colour buffer for bands of `rows`.
    pub const fn color_len(&self, rows: u16) -> usize {
        let summed = if self.room.contains(Styles::ANTIALIAS) { self.band_pixels(rows, 0) } else { 0 };
        self.format.working_len(self.depth_len(rows)) + antialias::SUM_LEN * summed
    }

    /// The length of a colour buffer that takes the depth too, for bands of at least `rows`.
    pub const fn one_buffer_len(&self, rows: u16) -> usize {
        self.color_len(rows) + self.depth_len(rows) * (size_of::<P::Depth>() / 2) + one_buffer::SLACK
    }

    /// The length of a colour buffer for [`Frame::draw_whole`].
    pub const fn whole_color_len(&self) -> usize {
        let ([width, height], page) = (self.size, self.format.cell().1);
        // The last band and its margin lie in the buffer after all the other rows.
        let above = (height.saturating_sub(1) & !(page - 1)) as usize * width as usize;
        self.format.working_len(above) + self.color_len(if self.format.is_deep() { 2 } else { 1 })
    }

    /// The styles that `scene` needs.
    pub fn styles<'a>(&self, scene: &Scene<impl AsRef<[Object<'a>]>, impl AsRef<[Light]>>) -> Styles {
        let totals = LightTotals::of(scene.lights.as_ref());
        let of_object = |object| Styles::of_object(object, &totals, &scene.look, self.format);
        scene
            .objects
            .as_ref()
            .iter()
            .map(of_object)
            .fold(Styles::of_picture(&scene.camera, &scene.look, self.format), Styles::with)
    }

    /// Starts a frame.
    ///
    /// # Errors
    /// A value in the scene is out of range, a style is not linked, or `scratch` has too few extents.
    #[inline(never)]
    pub fn frame<'a, 'o: 'a>(
        &'a self,
        scene: &'a Scene<impl AsRef<[Object<'o>]>, impl AsRef<[Light]>>,
        scratch: &'a mut Scratch<P, impl AsMut<[Extent]>>,
    ) -> Result<Frame<'a, P>, Error> {
        let Scratch { workspace, extents } = scratch;
        Ok(Frame::new(self.plan(scene, extents.as_mut())?, workspace))
    }

    /// Starts a frame whose bands the caller shares out, say between two cores.
    ///
    /// # Errors
    /// As for [`Renderer::frame`].
    #[inline(never)]
    pub fn plan<'a, 'o: 'a>(
        &'a self,
        scene: &'a Scene<impl AsRef<[Object<'o>]>, impl AsRef<[Light]>>,
        extents: &'a mut [Extent],
    ) -> Result<Plan<'a, P>, Error> {
        let mut plan = Plan::begin(self, scene);
        (self.code.cull)(&mut plan, extents)?;
        Ok(plan)
    }
}
