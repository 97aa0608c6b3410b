//! Once per frame: checks the scene, and finds where each meshlet lands.

use core::mem::MaybeUninit;

use super::geometry::cull::{Culler, Fate};
use super::geometry::orthographic;
use super::geometry::view::{Clipping, Pose, View};
use super::{Extent, Plan, Styles, veil};
use crate::asset::Slack;
use crate::error::{Buffer, Value};
use crate::math::compact::COMPACT;
use crate::math::hint::keep_rolled;
use crate::scene::{Cull, Object, Wireframe, extent_count};
use crate::styles::linked;
use crate::{Error, Precision};

/// Completes a plan that [`Plan::begin`] made.
pub(super) fn survey<'a, P: Precision, const LINKED: u32>(
    plan: &mut Plan<'a, P>,
    extents: &'a mut [Extent],
) -> Result<(), Error> {
    let Plan { renderer, camera, objects, .. } = *plan;
    let styles = renderer.styles_for(objects, &plan.totals, (camera, plan.look));
    let (missing, needed) = (styles.without(Styles::from_bits(LINKED)), extent_count(objects));
    if renderer.size[0].wrapping_sub(1).max(renderer.size[1].wrapping_sub(1)) >= P::MAX_SIDE {
        return Err(Error::OutOfRange(Value::PictureSize));
    } else if plan.totals.lamps > P::MAX_LIGHTS {
        return Err(Error::OutOfRange(Value::LightCount));
    } else if missing != Styles::NONE {
        return Err(Error::StyleNotLinked(missing));
    }
    let height = camera.orthographic.filter(|_| linked!(ORTHOGRAPHIC));
    View::check(camera, height).map_err(Error::OutOfRange)?;
    if extents.len() < needed {
        return Err(Error::TooSmall { buffer: Buffer::Extents, needed });
    }
    if linked!(ORTHOGRAPHIC) && height.is_some() {
        orthographic::flatten::<P>(&mut plan.view, camera, renderer.size, renderer.quarter_turns);
    }
    let mut rest = &mut *extents;
    for (index, object) in objects.iter().enumerate() {
        let Some([own, meshlets @ ..]) = rest.split_off_mut(..1 + object.mesh.meshlet_count()) else {
            break;
        };
        *own = Extent::EMPTY;
        if linked!(SHADERS)
            && let Some(shader) = object.material.active_shader()
        {
            (shader.route().ok_or(Error::WrongPrecision { object: index })?.cull)(
                plan, index, own, meshlets,
            )?;
        } else {
            plan.cull::<LINKED>(index, None, own, meshlets)?;
        }
        keep_rolled();
    }
    if linked!(TRANSLUCENT) {
        veil::rank(plan, extents);
    }
    plan.extents = extents;
    Ok(())
}

impl<P: Precision> Plan<'_, P> {
    /// Fills the extents of an object's `meshlets` and, if any can show, its `own`.
    #[inline(never)]
    pub(super) fn cull<const LINKED: u32>(
        &mut self,
        index: usize,
        slack: Option<&Slack>,
        own: &mut Extent,
        meshlets: &mut [Extent],
    ) -> Result<(), Error> {
        let mut pose = Pose::of(self.objects, index, &self.view);
        let pose = pose.as_mut().map_err(|_| Error::BadParent { object: index })?;
        let (Some(pose), Some(Object { mesh, material, .. }), [_, ..]) =
            (pose, self.objects.get(index), &meshlets)
        else {
            return Ok(());
        };
        if mesh.is_fine() != P::FINE {
            return Err(Error::WrongPrecision { object: index });
        }
        if let Some(slack) = slack {
            pose.coarsen(slack);
        }
        let wireframe = if linked!(LINES) { material.wireframe } else { Wireframe::None };
        let (two_sided, mut room) =
            (material.cull == Cull::None || wireframe == Wireframe::All, MaybeUninit::uninit());
        let clipping = Clipping::new::<P>(&mut room, &self.view, pose);
        if linked!(ORTHOGRAPHIC) {
            orthographic::level(clipping);
        }
        let mut culler = Culler::new(&self.view, self.renderer.size, pose, clipping, two_sided);
        if wireframe != Wireframe::None || linked!(ANTIALIAS) && self.look.antialias {
            // A line's pixels, and the samples, lie up to half a pixel aside.
            culler.slack += 1 << P::SUBPIXEL_BITS;
        }
        for (meshlet, extent) in mesh.meshlets().iter().zip(meshlets) {
            let widened = slack.map(|slack| slack.widened::<P>(meshlet));
            extent.fate = culler.place::<P>(widened.as_ref().unwrap_or(meshlet), extent);
            keep_rolled();
        }
        own.fate = Fate::Drawn;
        if let Some(nearest_exponent) = culler.nearest_exponent() {
            (own.area, self.nearest_exponent) = (culler.area, self.nearest_exponent.min(nearest_exponent));
            if !COMPACT {
                self.rows = [self.rows[0].min(own.area.top), self.rows[1].max(own.area.bottom)];
            }
        }
        Ok(())
    }
}
