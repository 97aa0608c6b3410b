//! What is settled once per frame, so that bands can be drawn in any order and on any core.

use super::draw::draw_object;
use super::geometry::cull::Culler;
use super::geometry::view::{Clipping, Pose, View};
use super::program::Program;
use super::shade::lighting::LightTotals;
use super::target::{Rows, Target};
use super::{Band, Extent, Rect, Renderer, Styles, Workspace, antialias};
use crate::asset::Slack;
use crate::error::{Buffer, Value};
use crate::math::Fx;
use crate::math::hint::keep_rolled;
use crate::scene::{Camera, Cull, Light, Look, Object, Wireframe, extent_count};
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
    pub(super) renderer: &'a Renderer<P>,
    pub(super) objects: &'a [Object<'a>],
    pub(super) lights: &'a [Light],
    pub(super) camera: &'a Camera,
    pub(super) look: &'a Look,
    pub(super) view: View,
    pub(super) totals: LightTotals,
    /// Everything that can show has a w above 2^this. Depth is fitted to it.
    pub(super) nearest_exponent: i32,
    /// For each object in turn: its own extent, then its meshlets'.
    pub(super) extents: &'a [Extent],
    pub(super) counts: Counts,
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
    /// Facing away, with [`Cull::Back`].
    pub back_facing: usize,
    /// Passed on for drawing.
    pub drawn: usize,
}

impl Counts {
    /// Adds an object's triangles, which are listed by their [`Fate`](super::geometry::cull::Fate).
    fn add_object(&mut self, [mut behind, mut off_screen, mut back_facing, drawn]: [usize; 4]) {
        // Facing is tested first, as it is cheapest. It is not why an object that is elsewhere is missing.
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
    #[inline(never)]
    pub(super) fn new(
        renderer: &'a Renderer<P>,
        (camera, look): (&'a Camera, &'a Look),
        objects: &'a [Object<'a>],
        lights: &'a [Light],
        extents: &'a mut [Extent],
    ) -> Result<Self, Error> {
        let totals = LightTotals::of(lights);
        let missing = renderer.styles_for(objects, &totals, (camera, look)).without(renderer.linked);
        if renderer.size.iter().any(|side| !(1..=P::MAX_SIDE).contains(side)) {
            return Err(Error::OutOfRange(Value::PictureSize));
        } else if totals.lamps > P::MAX_LIGHTS {
            return Err(Error::OutOfRange(Value::LightCount));
        } else if missing != Styles::NONE {
            return Err(Error::StyleNotLinked(missing));
        }
        View::check(camera).map_err(Error::OutOfRange)?;
        let needed = extent_count(objects);
        if extents.len() < needed {
            return Err(Error::TooSmall { buffer: Buffer::Extents, needed });
        }
        let mut plan = Self {
            renderer,
            objects,
            lights,
            camera,
            look,
            view: View::new::<P>(camera, renderer.size, renderer.quarter_turns),
            totals,
            nearest_exponent: 1 << 20,
            extents: &[],
            counts: Counts::default(),
        };
        if let (Some(_), Some((flatten, _))) = (camera.orthographic, renderer.code.orthographic) {
            flatten(&mut plan.view, camera, renderer.size, renderer.quarter_turns);
        }
        let mut rest = &mut *extents;
        for (index, object) in objects.iter().enumerate() {
            let Some([own, meshlets @ ..]) = rest.split_off_mut(..1 + object.mesh.meshlet_count()) else {
                break;
            };
            let cull = match renderer.code.route.zip(object.material.active_shader()) {
                None => |plan: &mut Plan<'_, P>, index, object: &Object<'_>, extents: &mut [Extent]| {
                    plan.cull(index, object, None, extents)
                },
                Some((route, shader)) => route(shader).ok_or(Error::WrongPrecision { object: index })?.cull,
            };
            own.area = cull(&mut plan, index, object, meshlets)?;
            keep_rolled();
        }
        if let Some(veil) = &renderer.code.veil {
            (veil.rank)(&plan, extents);
        }
        plan.extents = extents;
        Ok(plan)
    }

    /// Fills the extents of an object's meshlets, and returns the area that holds them all.
    #[inline(always)]
    pub(super) fn cull(
        &mut self,
        index: usize,
        object: &Object<'_>,
        slack: Option<&Slack>,
        extents: &mut [Extent],
    ) -> Result<Rect, Error> {
        let mut pose = Pose::of(self.objects, index, &self.view);
        let (Some(pose), [_, ..]) = (pose.as_mut().map_err(|error| *error)?, &extents) else {
            return Ok(Rect::EMPTY);
        };
        if object.mesh.is_fine() != P::FINE {
            return Err(Error::WrongPrecision { object: index });
        }
        if let Some(slack) = slack {
            pose.coarsen(slack);
        }
        let wireframe = object.material.wireframe;
        let two_sided = object.material.cull == Cull::None || wireframe == Wireframe::All;
        let mut clipping = Clipping::new::<P>(&self.view, pose);
        let mut culler = Culler::new(&self.view, self.renderer.size, pose, &mut clipping, two_sided);
        if wireframe != Wireframe::None || self.look.antialias {
            // A line's pixels, and the samples, lie up to half a pixel aside.
            culler.slack += 1 << P::SUBPIXEL_BITS;
        }
        let mut triangles = [0; 4];
        for (meshlet, extent) in object.mesh.arrays::<P>().meshlets.iter().zip(extents) {
            let widened = slack.map(|slack| slack.widened::<P>(meshlet));
            let fate = culler.place::<P>(widened.as_ref().unwrap_or(meshlet), extent);
            triangles[fate as usize] += meshlet.triangles();
            keep_rolled();
        }
        self.counts.add_object(triangles);
        let Some((area, nearest_exponent)) = culler.found() else { return Ok(Rect::EMPTY) };
        self.nearest_exponent = self.nearest_exponent.min(nearest_exponent);
        Ok(area)
    }

    /// An object's styles, and the code that draws them.
    #[inline(always)]
    pub(super) fn program(&self, object: &Object<'_>) -> Option<(Styles, Program<P>)> {
        let styles = Styles::of_object::<P>(object, &self.totals, self.look, self.renderer.format);
        Some((styles, (self.renderer.code.program)(styles)?))
    }

    /// The whole picture.
    pub fn area(&self) -> Rect {
        Rect::sized(self.renderer.size[0], self.renderer.size[1])
    }

    /// What became of the frame's triangles.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// The pixels that are drawn to finish `area`: an outline looks at its neighbours.
    #[inline(never)]
    pub(super) fn with_margin(&self, area: &Rect) -> Rect {
        let Some((before, after)) = self.look.outline.map(|outline| outline.margin()) else { return *area };
        area.grown(before, after).intersection(&self.area())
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
        let pixels = self.with_margin(&area).pixels();
        let sums = if self.look.antialias { antialias::SUM_LEN * area.pixels() } else { 0 };
        (self.renderer.format.working_len(pixels) + sums, pixels)
    }

    /// Draws any rectangle of the picture. Its pixels are the same as in any other.
    ///
    /// # Errors
    /// `area` leaves the picture or does not start on a [`Format::cell`](crate::pixel::Format::cell),
    /// or a buffer is shorter than [`Plan::buffer_lens`].
    #[inline]
    pub fn draw<'b>(
        &self,
        area: Rect,
        workspace: &mut Workspace<P>,
        color: &'b mut [u16],
        depth: &mut [P::Depth],
    ) -> Result<Band<'b>, Error> {
        let len = self.color_len_if_fits(&area, color.len(), depth.len())?;
        let (renderer, color) = (self.renderer, color.get_mut(..len).unwrap_or_default());
        match renderer.code.supersample.filter(|_| self.look.antialias) {
            Some(supersample) => supersample(self, &area, workspace, color, depth),
            None => self.draw_sample(&area, workspace, color, depth),
        }
        Ok(Band::new(area, renderer.format, self.look.dither, renderer.pack, color))
    }

    /// The entries of colour that `area` takes, if it can be drawn into buffers of these lengths.
    #[inline(never)]
    fn color_len_if_fits(&self, area: &Rect, color_len: usize, depth_len: usize) -> Result<usize, Error> {
        let ((columns, rows), (colors, depths)) = (self.renderer.format.cell(), self.buffer_lens(*area));
        if area.is_empty()
            || !self.area().holds(area)
            || area.left & (columns - 1) | area.top & (rows - 1) != 0
        {
            Err(Error::OutOfRange(Value::BandArea))
        } else if color_len < colors {
            Err(Error::TooSmall { buffer: Buffer::Color, needed: colors })
        } else if depth_len < depths {
            Err(Error::TooSmall { buffer: Buffer::Depth, needed: depths })
        } else {
            Ok(colors)
        }
    }

    /// The target for `area`, with nothing but the background.
    #[inline(never)]
    fn cleared<'b>(
        &self,
        area: &Rect,
        rows: &'b mut Rows,
        color: &'b mut [u16],
        depth: &'b mut [P::Depth],
    ) -> Target<'b, P> {
        let (renderer, drawn) = (self.renderer, self.with_margin(area));
        let depth = depth.get_mut(..drawn.pixels()).unwrap_or_default();
        let mut target = Target::new(color, depth, renderer.format.is_deep(), drawn, renderer.size[0], rows);
        // An outline and fog read all of the depth.
        let reads_all = self.look.outline.is_some() || self.look.fog.is_some();
        target.clear_depth(&if reads_all { drawn } else { self.covered(&drawn) });
        target.clear_color(self.look.background);
        target
    }

    /// Draws `area` with one sample to a pixel, into buffers that are long enough.
    #[inline(never)]
    pub(super) fn draw_sample(
        &self,
        area: &Rect,
        workspace: &mut Workspace<P>,
        color: &mut [u16],
        depth: &mut [P::Depth],
    ) {
        let renderer = self.renderer;
        let mut target = self.cleared(area, &mut workspace.rows, color, depth);
        if let Some(lines) = renderer.code.lines {
            lines(self, &mut workspace.geometry, &mut target);
        }
        for (index, Object { material, .. }, own, meshlets) in self.placed() {
            if own.area.meets(&target.area)
                && material.wireframe == Wireframe::None
                && material.opacity >= Fx::ONE
            {
                draw_object(self, index, meshlets, &mut workspace.geometry, &mut target);
            }
        }
        if let Some(veil) = &renderer.code.veil {
            (veil.draw)(self, &mut workspace.geometry, &mut target);
        }
        if let (Some(outline), Some(ink)) = (&self.look.outline, renderer.code.ink) {
            ink(self, outline, area, &mut target);
        }
    }
}
