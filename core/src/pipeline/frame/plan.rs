//! What is decided once per frame, so that bands can be drawn in any order and on any core.

use super::shadow::Shade;
use super::{Band, Renderer, SpriteSlot, Workspace, level};
use crate::error::Value;
use crate::pipeline::geometry::cull::Visibility;
use crate::pipeline::geometry::view::View;
use crate::pipeline::shade::lighting::LightTotals;
use crate::pipeline::vertex::Feed;
use crate::pipeline::{Extent, Rect};
use crate::scene::{Camera, Form, Light, Look, Object, Scene};
use crate::{Error, Precision};

/// A frame that is ready to draw. It never changes, so cores and threads can share it.
///
/// ```
/// # use fixel::asset::{MeshBuilder, Vertex};
/// # use fixel::math::Vec3;
/// # use fixel::pixel::{Color, Format};
/// # use fixel::scene::{Camera, Light, Material, Object, Scene};
/// # use fixel::*;
/// # let (corners, mut storage) = ([Vec3::X, Vec3::Y, -Vec3::X].map(Vertex::at), [0; 32]);
/// # let mesh = MeshBuilder::new(&corners, &[[0, 1, 2]]).build::<Fast>(&mut storage)?;
/// # let (camera, light) = (Camera::looking_at(Vec3::of(0.0, 0.0, 6.0), Vec3::ZERO), Color::WHITE);
/// # let objects = [Object::new(mesh, Material::default())];
/// # let mut scene = Scene::new(camera, objects, [Light::Ambient { color: light }]);
/// # let renderer = Renderer::<Fast>::new(64, 64, Format::Rgb565);
/// let mut extents = [Extent::EMPTY; 2];
/// let plan = renderer.plan(&scene, &mut extents)?;
/// let half = |top| {
///     let (mut workspace, mut color, mut depth) = (Workspace::new(), [0; 64 * 32], [0; 64 * 32]);
///     let area = Rect { top, bottom: top + 32, ..plan.area() };
///     Ok::<_, Error>(plan.draw(area, &mut workspace, &mut color, &mut depth)?.into_bytes().to_vec())
/// };
/// let (lower, upper) = std::thread::scope(|cores| {
///     let other = cores.spawn(|| half(0));
///     (half(32), other.join().unwrap())
/// });
/// assert_eq!(upper?.len() + lower?.len(), 2 * 64 * 64);
/// # Ok::<(), fixel::Error>(())
/// ```
pub struct Plan<'a, P: Precision> {
    pub(crate) renderer: &'a Renderer<P>,
    pub(crate) objects: &'a [Object<'a>],
    pub(super) lights: &'a [Light],
    pub(crate) camera: &'a Camera,
    pub(super) look: &'a Look,
    pub(super) view: View,
    pub(super) totals: LightTotals,
    /// Everything that can show has a w above 2^this. Depth is fitted to it.
    pub(super) nearest_exponent: i32,
    /// The bounding rectangle of all objects on the screen.
    pub(super) bounds: Rect,
    /// For each object in turn: its own extent, then its meshlets'. Those of shadows are at the end.
    pub(super) extents: &'a [Extent],
    /// The live meshes' [`revisions`](super::live::revisions) that the extents are for.
    pub(super) revisions: u32,
    /// What fills streamed objects, in the copy of the plan that draws one band with it.
    pub(super) feed: Option<&'a dyn Feed<P>>,
    /// The width and height that are drawn, and that every extent is within: the renderer's, or half of them.
    pub(super) size: [u16; 2],
    pub(super) shade: Shade,
    /// From far to near.
    pub(super) sprites: &'a [SpriteSlot<'a>],
}

/// What became of a frame's triangles: where to look first when the screen is blank.
///
/// Triangles are counted a meshlet at a time, so `drawn` includes those that are dropped later
/// because they face away or miss the screen while their neighbours do not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Counts {
    /// Behind the camera, or nearer than `near`.
    pub behind: usize,
    /// Beside the picture, or further than `far`.
    pub off_screen: usize,
    /// Facing away, with [`Cull::Back`](crate::scene::Cull::Back).
    pub back_facing: usize,
    /// Passed on for drawing.
    pub drawn: usize,
}

impl Counts {
    /// Adds an object's triangles, which are listed by their [`Visibility`].
    fn add_object(&mut self, [mut behind, mut off_screen, mut back_facing, drawn]: [usize; 4]) {
        // Facing is tested first, as it is cheapest. But if a whole object is out of view, that is the cause to report.
        if drawn == 0 && behind + off_screen > 0 {
            *(if off_screen > 0 { &mut off_screen } else { &mut behind }) +=
                core::mem::take(&mut back_facing);
        }
        self.behind = self.behind.saturating_add(behind);
        self.off_screen = self.off_screen.saturating_add(off_screen);
        self.back_facing = self.back_facing.saturating_add(back_facing);
        self.drawn = self.drawn.saturating_add(drawn);
    }
}

impl<'a, P: Precision> Plan<'a, P> {
    /// The part of a plan that does not depend on the objects. [`cull`](super::cull::cull) does the rest.
    #[inline(always)]
    pub(super) fn begin<'o: 'a>(
        renderer: &'a Renderer<P>,
        scene: &'a Scene<impl AsRef<[Object<'o>]>, impl AsRef<[Light]>>,
    ) -> Self {
        let Scene { camera, objects, lights, look } = scene;
        let totals = LightTotals::of(lights.as_ref());
        Self {
            renderer,
            objects: objects.as_ref(),
            lights: lights.as_ref(),
            camera,
            look,
            view: View::new::<P>(camera, renderer.size, renderer.quarter_turns),
            totals,
            nearest_exponent: 1 << 20,
            bounds: Rect::EMPTY,
            extents: &[],
            revisions: 0,
            feed: None,
            size: renderer.size,
            shade: Shade::None,
            sprites: &[],
        }
    }

    /// The whole picture.
    pub fn area(&self) -> Rect {
        Rect::sized(self.renderer.size[0], self.renderer.size[1])
    }

    /// The whole picture as it is drawn, before any pixels are doubled.
    pub(super) fn drawn_area(&self) -> Rect {
        Rect::sized(self.size[0], self.size[1])
    }

    /// What became of the frame's triangles.
    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for (index, object, _, extents) in
            self.placed().filter(|(_, _, own, _)| own.visibility == Visibility::Drawn)
        {
            let mut triangles = if object.mesh.is_level() { level::count(self, index) } else { [0; 4] };
            for (meshlet, extent) in object.mesh.meshlets().iter().zip(extents) {
                triangles[extent.visibility as usize] += meshlet.triangles();
            }
            counts.add_object(triangles);
        }
        counts
    }

    /// `area`, plus the margin of neighbouring pixels that an outline reads.
    #[inline(never)]
    pub(super) fn with_margin(&self, area: &Rect) -> Rect {
        let Some((before, after)) = self.look.outline.map(|outline| outline.margin()) else { return *area };
        area.grown(before, after).intersection(&self.drawn_area())
    }

    /// Whether the background is a gradient or a panorama.
    pub(super) fn has_sky(&self) -> bool {
        self.look.sky.is_some() || self.objects.iter().any(|object| object.material.form == Form::Sky)
    }

    /// Whether `area` is a part of the picture that starts on a cell of these columns and rows.
    #[inline(always)]
    pub(super) fn check_area(&self, area: &Rect, (columns, rows): (u16, u16)) -> Result<(), Error> {
        let is_on_cell = area.left & (columns - 1) | area.top & (rows - 1) == 0;
        match !area.is_empty() && self.area().holds(area) && is_on_cell {
            true => Ok(()),
            false => Err(Error::OutOfRange(Value::BandArea)),
        }
    }

    /// The part of `area` that objects may cover.
    #[inline(never)]
    pub(super) fn covered(&self, area: &Rect) -> Rect {
        self.placed().fold(Rect::EMPTY, |all, (_, _, own, _)| all.union(&own.area.intersection(area)))
    }

    /// Each object's index, itself, its extent and its meshlets' extents.
    #[inline(always)]
    pub(super) fn placed(&self) -> impl Iterator<Item = (usize, &'a Object<'a>, &'a Extent, &'a [Extent])> {
        let mut extents = self.extents;
        self.objects.iter().enumerate().map_while(move |(index, object)| {
            let (own, meshlets) = extents.split_off(..1 + object.mesh.meshlet_count())?.split_first()?;
            Some((index, object, own, meshlets))
        })
    }

    /// The entries of colour and of depth that [`Plan::draw`] needs for `area`.
    pub fn buffer_lens(&self, area: Rect) -> (usize, usize) {
        (self.renderer.code.buffer_lens)(self, &area)
    }

    /// Draws any rectangle of the picture. Its pixels are the same as in any other.
    ///
    /// If `depth` is empty, the depth goes in `color` too: see [`Frame::next_band`](super::Frame::next_band).
    ///
    /// # Errors
    /// `area` leaves the picture or does not start on a [`Format::cell`](crate::pixel::Format::cell),
    /// or a buffer is shorter than [`Plan::buffer_lens`].
    #[inline(always)]
    pub fn draw<'b>(
        &self,
        area: Rect,
        workspace: &mut Workspace<P>,
        color: &'b mut [u16],
        depth: &mut [P::Depth],
    ) -> Result<Band<'b>, Error> {
        self.draw_around(area, None, workspace, color, depth)
    }

    /// The same, with a rectangle that holds the [`Plan::foreground`] of `area`, if one is known.
    #[inline(always)]
    pub(super) fn draw_around<'b>(
        &self,
        area: Rect,
        foreground: Option<Rect>,
        workspace: &mut Workspace<P>,
        color: &'b mut [u16],
        depth: &mut [P::Depth],
    ) -> Result<Band<'b>, Error> {
        let renderer = self.renderer;
        let len = match depth.is_empty() {
            true => self.draw_in_one_buffer(&area, foreground, workspace, color),
            false => (renderer.code.draw)(self, &area, workspace, color, depth),
        }?;
        let color = color.get_mut(..len).unwrap_or_default();
        Ok(Band::new(area, renderer.format, self.look.dither, renderer.pack, color))
    }
}
