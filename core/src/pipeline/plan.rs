//! What is settled once per frame, so that bands can be drawn in any order and on any core.

use super::draw::draw_object;
use super::geometry::cull::{Culler, Hidden};
use super::geometry::view::{Pose, View};
use super::shade::lighting::LightTotals;
use super::styles::Program;
use super::target::Target;
use super::{Band, Extent, Rect, Renderer, Styles, Workspace, antialias};
use crate::asset::Slack;
use crate::error::{Buffer, Value};
use crate::math::Fx;
use crate::scene::{Camera, Cull, Light, Look, Object, Wireframe, extent_count};
use crate::{Error, Precision};

/// A frame that is ready to draw. It never changes, so cores and threads can share it.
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

impl<'a, P: Precision> Plan<'a, P> {
    #[inline(never)]
    pub(super) fn new(
        renderer: &'a Renderer<P>,
        (camera, look): (&'a Camera, &'a Look),
        objects: &'a [Object<'a>],
        lights: &'a [Light],
        extents: &'a mut [Extent],
    ) -> Result<Self, Error> {
        if renderer.size.iter().any(|side| !(1..=P::MAX_SIDE).contains(side)) {
            return Err(Error::OutOfRange(Value::PictureSize));
        }
        let totals = LightTotals::of(lights);
        if totals.lamps > P::MAX_LIGHTS {
            return Err(Error::OutOfRange(Value::LightCount));
        }
        let missing = renderer.styles_for(objects, &totals, look).without(renderer.linked);
        if missing != Styles::NONE {
            return Err(Error::StyleNotLinked(missing));
        }
        let new_view = if camera.orthographic.is_some() {
            renderer.orthographic.map(|(view, _)| view)
        } else {
            Some(View::new::<P> as _)
        };
        let new_view = new_view.ok_or(Error::StyleNotLinked(Styles::ORTHOGRAPHIC))?;
        let view = new_view(camera, renderer.size, renderer.quarter_turns)?;
        let mut plan = Self {
            renderer,
            objects,
            lights,
            camera,
            look,
            view,
            totals,
            nearest_exponent: 1 << 20,
            extents: &[],
            counts: Counts::default(),
        };
        let mut rest = &mut *extents;
        for (index, object) in objects.iter().enumerate() {
            let Some([own, meshlets @ ..]) = rest.split_off_mut(..1 + object.mesh.meshlet_count()) else {
                return Err(Error::TooSmall { buffer: Buffer::Extents, needed: extent_count(objects) });
            };
            own.area = match renderer.route.zip(object.material.active_shader()) {
                None => plan.cull(index, object, None, meshlets)?,
                Some((route, shader)) => (route(shader)
                    .ok_or(Error::WrongPrecision { object: index })?
                    .cull)(&mut plan, index, object, meshlets)?,
            };
        }
        if let Some(veil) = &renderer.veil {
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
        let (Some(mut pose), [_, ..]) = (Pose::of(self.objects, index, &self.view)?, &extents) else {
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
        let mut culler = Culler::new::<P>(&self.view, self.renderer.size, &pose, two_sided);
        if wireframe != Wireframe::None || self.look.antialias {
            // A line's pixels, and the samples, lie up to half a pixel aside.
            culler.slack += 1 << P::SUBPIXEL_BITS;
        }
        let (mut area, before) = (Rect::EMPTY, self.counts);
        for (meshlet, extent) in object.mesh.arrays::<P>().meshlets.iter().zip(extents) {
            let widened = slack.map(|slack| slack.widened::<P>(meshlet));
            let (found, counts) = (culler.extent::<P>(widened.as_ref().unwrap_or(meshlet)), &mut self.counts);
            let count = match found {
                Ok(_) => &mut counts.drawn,
                Err(Hidden::Behind) => &mut counts.behind,
                Err(Hidden::OffScreen) => &mut counts.off_screen,
                Err(Hidden::BackFacing) => &mut counts.back_facing,
            };
            *count = count.saturating_add(meshlet.triangles());
            *extent = found.unwrap_or(Extent::EMPTY);
            area = area.union(&extent.area);
        }
        // Facing is tested first, as it is cheapest. It is not why an object that is elsewhere is missing.
        let counts = &mut self.counts;
        let elsewhere =
            if counts.off_screen > before.off_screen { &mut counts.off_screen } else { &mut counts.behind };
        if area.is_empty() && (counts.back_facing - before.back_facing) < object.mesh.triangle_count() {
            *elsewhere = elsewhere.saturating_add(counts.back_facing - before.back_facing);
            counts.back_facing = before.back_facing;
        }
        self.nearest_exponent = self.nearest_exponent.min(culler.nearest_exponent().unwrap_or(i32::MAX));
        Ok(area)
    }

    /// An object's styles, and the code that draws them.
    #[inline(always)]
    pub(super) fn program(&self, object: &Object<'_>) -> Option<(Styles, Program<P>)> {
        let styles = Styles::of_object::<P>(object, &self.totals, self.look, self.renderer.format);
        Some((styles, (self.renderer.link)(styles)?))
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
    pub(super) fn with_margin(&self, area: &Rect) -> Rect {
        let Some((before, after)) = self.look.outline.map(|outline| outline.margin()) else { return *area };
        area.grown(before, after).intersection(&self.area())
    }

    /// The part of `area` that objects may cover.
    #[inline(never)]
    pub(super) fn covered(&self, area: &Rect) -> Rect {
        self.placed().fold(Rect::EMPTY, |all, (_, own, _)| all.union(&own.area.intersection(area)))
    }

    /// Each object's index, its extent and its meshlets' extents.
    #[inline(always)]
    pub(super) fn placed(&self) -> impl Iterator<Item = (usize, &'a Extent, &'a [Extent])> {
        let mut extents = self.extents;
        self.objects.iter().enumerate().map_while(move |(index, object)| {
            let (own, meshlets) = extents.split_off(..1 + object.mesh.meshlet_count())?.split_first()?;
            Some((index, own, meshlets))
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
    #[inline(never)]
    pub fn draw<'b>(
        &self,
        area: Rect,
        workspace: &mut Workspace<P>,
        color: &'b mut [u16],
        depth: &mut [P::Depth],
    ) -> Result<Band<'b>, Error> {
        let (format, drawn) = (self.renderer.format, self.with_margin(&area));
        let (columns, rows) = format.cell();
        if area.is_empty()
            || !self.area().holds(&area)
            || area.left & (columns - 1) != 0
            || area.top & (rows - 1) != 0
        {
            return Err(Error::OutOfRange(Value::BandArea));
        }
        let (colors, depths) = self.buffer_lens(area);
        let color =
            color.get_mut(..colors).ok_or(Error::TooSmall { buffer: Buffer::Color, needed: colors })?;
        let depth =
            depth.get_mut(..depths).ok_or(Error::TooSmall { buffer: Buffer::Depth, needed: depths })?;
        if let (true, Some(supersample)) = (self.look.antialias, self.renderer.supersample) {
            supersample(self, area, workspace, color, depth)?;
            return Ok(Band::new(area, format, self.look.dither, self.renderer.pack, color));
        }
        let mut target =
            Target::new(color, depth, format.is_deep(), drawn, self.renderer.size[0], &mut workspace.rows);
        target.clear(self.look.background);
        if let Some(lines) = self.renderer.lines {
            lines(self, &mut workspace.geometry, &mut target);
        }
        for (object, (index, own, meshlets)) in self.objects.iter().zip(self.placed()) {
            if own.area.meets(&drawn)
                && object.material.wireframe == Wireframe::None
                && object.material.opacity >= Fx::ONE
            {
                draw_object(self, index, meshlets, &mut workspace.geometry, &mut target);
            }
        }
        if let Some(veil) = &self.renderer.veil {
            (veil.draw)(self, &mut workspace.geometry, &mut target);
        }
        if let (Some(outline), Some(ink)) = (&self.look.outline, self.renderer.ink) {
            ink(self, outline, &area, &mut target);
        }
        Ok(Band::new(area, format, self.look.dither, self.renderer.pack, color))
    }
}
