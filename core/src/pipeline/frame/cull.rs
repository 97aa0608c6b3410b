//! Once per frame: checks the scene, and finds where each meshlet can show.

use super::choice::Program;
use super::object::Pass;
use super::{Plan, order, shaders};
use crate::error::{Buffer, Value};
use crate::pipeline::Extent;
use crate::pipeline::geometry::cull::{Culler, Visibility};
use crate::pipeline::geometry::orthographic;
use crate::pipeline::geometry::pose::Pose;
use crate::pipeline::geometry::transform::ClipTransform;
use crate::pipeline::geometry::view::View;
use crate::pipeline::vertex::VertexSource;
use crate::scene::{Cull, Object, Wireframe, extent_count};
use crate::styles::{linked, set_of};
use crate::{Error, Precision, Styles};

/// Completes a plan that [`Plan::begin`] made.
pub(super) fn cull<'a, P: Precision, const LINKED: u64>(
    plan: &mut Plan<'a, P>,
    extents: &'a mut [Extent],
) -> Result<(), Error> {
    plan.check::<LINKED>(extents.len())?;
    let Plan { renderer, camera, objects, .. } = *plan;
    if linked!(ORTHOGRAPHIC) && camera.orthographic.is_some() {
        orthographic::apply::<P>(&mut plan.view, camera, renderer.size, renderer.quarter_turns);
    }
    let mut rest = &mut *extents;
    for (index, object) in objects.iter().enumerate() {
        let Some([own, meshlets @ ..]) = rest.split_off_mut(..1 + object.mesh.meshlet_count()) else { break };
        *own = Extent::EMPTY;
        plan.cull_object::<LINKED>(index, object, own, meshlets)?;
    }
    if linked!(TRANSLUCENT) {
        order::rank(plan, extents);
    }
    plan.extents = extents;
    Ok(())
}

impl<P: Precision> Plan<'_, P> {
    /// Whether the scene can be drawn with this many `extents`.
    #[inline(never)]
    fn check<const LINKED: u64>(&self, extents: usize) -> Result<(), Error> {
        let Self { renderer, camera, look, .. } = *self;
        let picture = Styles::of_picture(camera, look, renderer.format).without(Styles::from_bits(LINKED));
        let missing =
            self.objects.iter().fold(picture, |all, object| all | self.missing_styles::<LINKED>(object));
        let needed = extent_count(self.objects);
        if renderer.size[0].wrapping_sub(1).max(renderer.size[1].wrapping_sub(1)) >= P::MAX_SIDE {
            Err(Error::OutOfRange(Value::PictureSize))
        } else if self.totals.count > P::MAX_LIGHTS {
            Err(Error::OutOfRange(Value::LightCount))
        } else if missing != Styles::NONE {
            Err(Error::StyleNotLinked(missing))
        } else if let Err(value) = View::check(camera, camera.orthographic) {
            Err(Error::OutOfRange(value))
        } else if extents < needed {
            Err(Error::TooSmall { buffer: Buffer::Extents, needed })
        } else {
            Ok(())
        }
    }

    /// The styles of an object that are not linked, unless the code that is linked draws it anyway.
    fn missing_styles<const LINKED: u64>(&self, object: &Object<'_>) -> Styles {
        if const { LINKED == Styles::ALL.bits() } {
            return Styles::NONE;
        }
        let missing = Styles::of_object(object, &self.totals, self.look, self.renderer.format)
            .without(Styles::from_bits(LINKED));
        let has_code = |pass| Program::<P>::of::<LINKED>(self, object, pass).is_some();
        let material = &object.material;
        let drawn_anyway = || {
            !missing.intersects(set_of!(LINES | SHADERS | TRANSLUCENT | SOFT_ALPHA))
                && (!material.has_opaque_faces() || has_code(Pass::Opaque))
                && (!material.is_translucent() || has_code(Pass::Blend { backs: false, fog: None }))
        };
        missing.when(missing != Styles::NONE && !drawn_anyway())
    }

    /// Fills the extents of an object's `meshlets` and, if any can show, its `own`.
    #[inline(never)]
    fn cull_object<const LINKED: u64>(
        &mut self,
        index: usize,
        object @ Object { mesh, material, .. }: &Object<'_>,
        own: &mut Extent,
        meshlets: &mut [Extent],
    ) -> Result<(), Error> {
        let mut pose = Pose::of(self.objects, index, &self.view);
        let (Some(pose), [_, ..]) =
            (pose.as_mut().map_err(|_| Error::BadParent { object: index })?, &meshlets)
        else {
            return Ok(());
        };
        if mesh.is_fine() != P::FINE
            || linked!(SHADERS)
                && material.active_shader().is_some_and(|shader| shader.route::<P>().is_none())
        {
            return Err(Error::WrongPrecision { object: index });
        }
        let source =
            if linked!(SHADERS) { shaders::vertex_source::<P>(object) } else { VertexSource::Stored };
        source.adjust(pose);
        let mut to_clip = ClipTransform::new::<P>(&self.view, pose);
        if linked!(ORTHOGRAPHIC) {
            orthographic::fix_w(&mut to_clip);
        }
        let two_sided = material.cull == Cull::None || material.wireframe == Wireframe::All;
        let mut culler = Culler::new(&self.view, self.renderer.size, pose, &to_clip, two_sided);
        if material.wireframe != Wireframe::None || self.look.antialias {
            // A line's pixels, and the samples, lie up to half a pixel aside.
            culler.margin += 1 << P::SUBPIXEL_BITS;
        }
        for (meshlet, extent) in mesh.meshlets().iter().zip(meshlets) {
            extent.visibility = culler.test::<P>(source.bounds(meshlet).as_ref().unwrap_or(meshlet), extent);
        }
        own.visibility = Visibility::Drawn;
        if let Some(nearest_exponent) = culler.nearest_exponent() {
            (own.area, self.bounds) = (culler.area, self.bounds.union(&culler.area));
            self.nearest_exponent = self.nearest_exponent.min(nearest_exponent);
        }
        Ok(())
    }
}
