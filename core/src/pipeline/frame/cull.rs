//! Once per frame: checks the scene, and finds where each meshlet can show.

use super::choice::Program;
use super::object::Pass;
use super::prebuilt::pass;
use super::{Plan, level, live, order, shaders, shadow, sprites};
use crate::error::{Buffer, Value};
use crate::math::Fx;
use crate::math::scaled::{Length, saturating_shift, shift};
use crate::math::wide::leading_zeros;
use crate::pipeline::geometry::cull::{Culler, Visibility};
use crate::pipeline::geometry::pose::Pose;
use crate::pipeline::geometry::transform::{ClipTransform, Transform};
use crate::pipeline::geometry::view::View;
use crate::pipeline::geometry::{nearest, orthographic};
use crate::pipeline::vertex::VertexSource;
use crate::pipeline::{Extent, Rect};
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
    if linked!(HALF_RESOLUTION) && plan.look.half_resolution {
        plan.size = renderer.size.map(|side| side.div_ceil(2));
        plan.view = View::new::<P>(camera, plan.size, renderer.quarter_turns);
    }
    if linked!(LIVE) {
        plan.revisions = live::revisions(objects)?;
    }
    if objects.iter().filter(|object| object.parent.is_none()).nth(1).is_some()
        || linked!(LEVELS) && objects.iter().any(|object| object.mesh.is_level())
    {
        plan.view.allow_neighbors::<P>(camera, plan.size);
    }
    if linked!(ORTHOGRAPHIC) && camera.orthographic.is_some() {
        let far =
            if camera.far == Fx::MAX { pass!(plan, furthest, Plan::furthest(plan)) } else { camera.far };
        pass!(
            plan,
            parallel_view,
            orthographic::apply::<P>(&mut plan.view, camera, far, plan.size, renderer.quarter_turns)
        );
    }
    let mut rest = &mut *extents;
    for (index, object) in objects.iter().enumerate() {
        let Some([own, meshlets @ ..]) = rest.split_off_mut(..1 + object.mesh.meshlet_count()) else { break };
        *own = Extent::EMPTY;
        plan.cull_object::<LINKED>(index, object, own, meshlets)?;
        if linked!(LEVELS) && object.mesh.is_level() {
            pass!(plan, cull_level, level::cull::<P, LINKED>(plan, index, own))?;
        }
    }
    if plan.fits_near() && plan.bounds != Rect::EMPTY {
        // This plane cuts only what lies beside the picture.
        plan.view.range[0] = Length::product(129, 1, plan.nearest_exponent - 7);
    }
    if linked!(TRANSLUCENT) {
        pass!(plan, rank_layers, order::rank(plan, extents));
    }
    if linked!(SPRITES) {
        pass!(plan, cull_sprites, sprites::cull(plan, extents));
    }
    if linked!(SHADOWS) {
        pass!(plan, cull_shadows, shadow::cull::<P, LINKED>(plan, extents));
    }
    plan.extents = extents;
    Ok(())
}

impl<P: Precision> Plan<'_, P> {
    /// Whether the scene can be drawn with this many `extents`.
    #[inline(never)]
    fn check<const LINKED: u64>(&self, extents: usize) -> Result<(), Error> {
        let Self { renderer, camera, look, .. } = *self;
        let picture =
            Styles::of_picture(camera, look, renderer.format).without(self.surely_linked::<LINKED>());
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
            .without(self.surely_linked::<LINKED>());
        let has_code = |pass| Program::<P>::of::<LINKED>(self, object, pass).is_some();
        let material = &object.material;
        let drawn_anyway = || {
            !missing.intersects(set_of!(
                LIVE | FACETS | LINES | SHADERS | TRANSLUCENT | SOFT_ALPHA | LEVELS | FACE_COLORS
            )) && !missing.intersects(set_of!(SHADOWS | SPRITES | PANORAMA))
                && (!material.has_opaque_faces() || has_code(Pass::Opaque))
                && (!material.is_translucent() || has_code(Pass::Blend { backs: false, fog: None }))
        };
        missing.when(missing != Styles::NONE && !drawn_anyway())
    }

    /// Whether the near plane is left to each frame.
    fn fits_near(&self) -> bool {
        self.camera.near == Fx::ZERO && self.camera.orthographic.is_none()
    }

    /// At least the distance to any object.
    #[inline(never)]
    pub(super) fn furthest(&self) -> Fx {
        let of_object = |(index, object): (usize, &Object<'_>)| {
            let mut pose =
                Pose::of(self.objects, index, &self.view).ok()?.filter(|_| !object.mesh.is_empty())?;
            shaders::vertex_source::<P>(object).adjust(&mut pose);
            let to_clip = Transform::to_clip::<P>(&self.view.lens, &pose, i32::MIN).0;
            let reach = to_clip.rows[2]
                .iter()
                .map(|&entry| i64::from(entry).abs() << pose.reach_bits >> P::MATRIX_BITS);
            // A unit of w is two of distance, which has 16 fraction bits.
            Some(saturating_shift(to_clip.offset[2] + reach.sum::<i64>() as i32 + 4, to_clip.exponent + 17))
        };
        let furthest = self.objects.iter().enumerate().filter_map(of_object).max().unwrap_or(0);
        Fx::from_bits(furthest.saturating_add(furthest >> 10)).max(self.camera.near + Fx::DELTA)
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
        if linked!(LIVE | SHADERS)
            && mesh.is_live()
            && matches!(shaders::vertex_source::<P>(object), VertexSource::Moved(..))
        {
            return Err(Error::HookOnLiveMesh { object: index });
        }
        self.cull_mesh::<LINKED>(object, pose, own, meshlets);
        Ok(())
    }

    /// The same for an object with this `pose`. The piece of a level has no `meshlets`, and only fits the depth.
    #[inline(always)]
    pub(super) fn cull_mesh<const LINKED: u64>(
        &mut self,
        object @ Object { mesh, material, .. }: &Object<'_>,
        pose: &mut Pose,
        own: &mut Extent,
        meshlets: &mut [Extent],
    ) {
        let source = self.vertex_source::<LINKED>(object);
        source.adjust(pose);
        let mut to_clip = ClipTransform::new::<P>(&self.view, pose);
        if linked!(ORTHOGRAPHIC) {
            orthographic::fix_w(&mut to_clip);
        }
        let two_sided = material.cull == Cull::None || material.wireframe == Wireframe::All;
        let mut culler = Culler::new(&self.view, self.size, pose, &to_clip, two_sided);
        if material.wireframe != Wireframe::None || self.look.antialias {
            // A line's pixels, and the samples, lie up to half a pixel aside.
            culler.margin += 1 << P::SUBPIXEL_BITS;
        }
        if linked!(LINES) && material.wireframe != Wireframe::None {
            culler.margin += (material.line_pixels() / 2) << P::SUBPIXEL_BITS;
        }
        // Objects that came before have already set a limit, which spares looking closely at most meshlets.
        let by = self.nearest_exponent + 1 - to_clip.transform.exponent;
        let (Some(arrays), mut least_w) =
            (mesh.arrays::<P>(), if by < 30 { shift(1, by).max(1) } else { 1 << 30 })
        else {
            return;
        };
        let (limit, mut meshlets, mut spare) = (least_w, meshlets.iter_mut(), Extent::EMPTY);
        for range in arrays.ranges() {
            let Some(extent) = meshlets.next().or(linked!(LEVELS).then_some(&mut spare)) else { break };
            let moved = source.bounds::<LINKED>(range.meshlet);
            if linked!(LIVE) && source.is_empty(moved.as_ref()) {
                *extent = Extent::EMPTY;
                continue;
            }
            extent.visibility = culler.test::<P>(moved.as_ref().unwrap_or(range.meshlet), extent);
            let [mut front, back] = culler.w_range;
            if extent.visibility != Visibility::Drawn || front >= least_w {
                continue;
            } else if self.fits_near() && front < back / 4 {
                // Its box is too deep to go by. Nearer than the last limit, its own grid has no detail left.
                let found = source.least::<LINKED>(&arrays.slice(range), |data| {
                    nearest::least_w(data, &to_clip, &self.view, self.size, least_w)
                });
                (front, extent.unclipped) =
                    (front.max(found.map_or(back >> 10, |found| found.max(back >> 20))), false);
            }
            least_w = least_w.min(front);
        }
        own.visibility = Visibility::Drawn;
        if !culler.area.is_empty() {
            (own.area, self.bounds) = (culler.area, self.bounds.union(&culler.area));
            if least_w < limit || by >= 30 {
                // The largest power of two that is 1/128 below it.
                let twice = 2 * least_w as u32;
                let exponent =
                    30 - leading_zeros(twice - (twice >> 7) - 1) as i32 + to_clip.transform.exponent;
                self.nearest_exponent = self.nearest_exponent.min(exponent);
            }
        }
    }
}
