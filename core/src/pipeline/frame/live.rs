//! Connects live and streamed meshes to a frame.
#![expect(
    unsafe_code,
    reason = "a plan may be shared between cores, but a copy that holds a callback never is"
)]

use core::cell::{Cell, RefCell};

use super::{Band, Frame, Plan, Workspace, shaders};
use crate::asset::MeshletData;
use crate::pipeline::Rect;
use crate::pipeline::vertex::{Feed, Stream, StreamFrame, VertexSource};
use crate::scene::Object;
use crate::styles::linked;
use crate::{Error, Precision};

impl<'a, P: Precision> Plan<'a, P> {
    /// Where an object's vertices come from.
    #[inline(always)]
    pub(super) fn vertex_source<'o, const LINKED: u64>(&self, object: &'o Object<'o>) -> VertexSource<'o, P>
    where
        'a: 'o,
    {
        if linked!(LIVE) && object.mesh.is_live() {
            self.live_source(object)
        } else if linked!(SHADERS) {
            shaders::vertex_source(object)
        } else {
            VertexSource::Stored
        }
    }

    #[inline(never)]
    fn live_source<'o>(&self, object: &'o Object<'o>) -> VertexSource<'o, P>
    where
        'a: 'o,
    {
        if object.mesh.is_streamed() {
            return VertexSource::Streamed(self.feed);
        }
        // Revisions only grow. So if their sum is still the plan's afterwards, this one was too.
        let revision = object.mesh.revision();
        let is_planned = revisions(self.objects) == Ok(self.revisions);
        VertexSource::Live(&object.mesh, is_planned.then_some(revision))
    }

    /// After a band is drawn: whether its live and streamed meshes were all there.
    #[inline(never)]
    pub(super) fn check_live(&self) -> Result<(), Error> {
        if revisions(self.objects)? != self.revisions {
            return Err(Error::MeshChanged);
        }
        match self.placed().find(|(_, object, own, _)| !own.area.is_empty() && object.mesh.is_streamed()) {
            Some((object, ..)) if self.feed.is_none() => Err(Error::NoStream { object }),
            _ => Ok(()),
        }
    }

    /// [`Plan::draw`] for a scene with streamed objects, which `fill` fills. See [`Frame::next_band_with`].
    ///
    /// # Errors
    /// As for [`Plan::draw`], or the first error of `fill`.
    pub fn draw_with<'b, E: From<Error>>(
        &self,
        area: Rect,
        workspace: &mut Workspace<P>,
        color: &'b mut [u16],
        depth: &mut [P::Depth],
        mut fill: impl FnMut(&mut Stream<'_, P>) -> Result<(), E>,
    ) -> Result<Band<'b>, E> {
        let mut failure = None;
        let mut fill = |stream: &mut Stream<'_, P>| {
            if failure.is_none() {
                failure = fill(stream).err();
            }
        };
        let feeder =
            Feeder { objects: self.objects, fill: RefCell::new(&mut fill), result: Cell::new(Ok(())) };
        let band = Plan { feed: Some(&feeder), ..*self }.draw(area, workspace, color, depth)?;
        let result = feeder.result.get();
        failure.map_or(result.map(|()| band).map_err(E::from), Err)
    }
}

impl<P: Precision> Frame<'_, P> {
    /// [`Frame::next_band`] for a scene with streamed objects. It calls `fill` for each one that meets the band.
    ///
    /// That is once for an opaque object or a plain wireframe. It is up to twice for a translucent one or a wireframe
    /// with hidden lines, and four times as often with anti-aliasing. So take bands that are as high as RAM allows.
    ///
    /// # Errors
    /// As for [`Frame::next_band`], or the first error of `fill`. The next call then draws the same band again.
    pub fn next_band_with<'b, E: From<Error>>(
        &mut self,
        color: &'b mut [u16],
        depth: &mut [P::Depth],
        fill: impl FnMut(&mut Stream<'_, P>) -> Result<(), E>,
    ) -> Result<Option<Band<'b>>, E> {
        let Some(next) = self.next_area((color.len(), depth.len())) else { return Ok(None) };
        let band = self.plan.draw_with(next.area, self.workspace, color, depth, fill)?;
        self.remaining.top = next.rest;
        Ok(Some(band))
    }
}

/// A sum that changes whenever one of the objects' meshes is updated. It is 0 if none is live or streamed.
#[inline(never)]
pub(super) fn revisions(objects: &[Object<'_>]) -> Result<u32, Error> {
    objects.iter().filter(|object| object.mesh.is_live()).try_fold(0u32, |sum, object| {
        match object.mesh.revision() {
            // The lowest bit keeps the sum from wrapping round to 0.
            revision if revision % 2 == 0 => Ok(sum.wrapping_add(revision) | 1),
            _ => Err(Error::MeshChanged),
        }
    })
}

type Fill<'a, P> = &'a mut dyn FnMut(&mut Stream<'_, P>);

/// Calls the program for each streamed object of one band.
struct Feeder<'a, P: Precision> {
    objects: &'a [Object<'a>],
    fill: RefCell<Fill<'a, P>>,
    result: Cell<Result<(), Error>>,
}

// SAFETY: only the plan that `draw_with` makes refers to it. That plan draws one band, on the calling thread, and
// nothing else sees it.
unsafe impl<P: Precision> Sync for Feeder<'_, P> {}

impl<P: Precision> Feed<P> for Feeder<'_, P> {
    fn feed(&self, object: &Object<'_>, frame: StreamFrame<'_>, draw: &mut dyn FnMut(&MeshletData<'_, P>)) {
        let index = self.objects.iter().position(|other| core::ptr::addr_eq(other, object));
        let (Some(index), Ok(mut fill)) = (index, self.fill.try_borrow_mut()) else { return };
        let mut stream = Stream::new((index, object), frame, draw);
        fill(&mut stream);
        self.result.set(self.result.get().and(stream.finish()));
    }
}
