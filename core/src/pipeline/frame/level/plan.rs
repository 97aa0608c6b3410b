//! A level's part in the plan: where it shows, and how near it comes.

use super::walk::{Visitor, Walk, for_culling};
use crate::asset::level::Piece;
use crate::error::Value;
use crate::math::scaled::shift;
use crate::pipeline::frame::Plan;
use crate::pipeline::geometry::cull::{Culler, Visibility};
use crate::pipeline::geometry::pose::Pose;
use crate::pipeline::geometry::transform::ClipTransform;
use crate::pipeline::{Extent, Rect};
use crate::scene::{Cull, Object, Shadow};
use crate::{Error, Precision, Styles};

/// Sets the extent of the level that is object number `index`, and fits the plan's depth to it.
#[inline(never)]
pub(in crate::pipeline::frame) fn cull<P: Precision, const LINKED: u64>(
    plan: &mut Plan<'_, P>,
    index: usize,
    own: &mut Extent,
) -> Result<(), Error> {
    let Some(walk) = Walk::new(plan, index) else { return Ok(()) };
    let Object { mesh, material, .. } = walk.object;
    if mesh.is_fine() != P::FINE {
        return Err(Error::WrongPrecision { object: index });
    } else if material.shader.is_some() || material.shadow != Shadow::None {
        return Err(Error::OutOfRange(Value::LevelMaterial));
    }
    own.visibility = Visibility::Drawn;
    walk.run::<P, LINKED>(&plan.drawn_area(), &mut Nearest::<P, LINKED> { plan, area: &mut own.area });
    plan.bounds = plan.bounds.union(&own.area);
    Ok(())
}

/// Looks only at the pieces that could be nearer than all that it has found.
struct Nearest<'p, 'a, P: Precision, const LINKED: u64> {
    plan: &'p mut Plan<'a, P>,
    area: &'p mut Rect,
}

impl<'a, P: Precision, const LINKED: u64> Visitor<'a> for Nearest<'_, 'a, P, LINKED> {
    fn wants(&mut self, area: &Rect, front: i32, to_clip: &ClipTransform) -> bool {
        // The root comes first, and holds all the others.
        if self.area.is_empty() {
            *self.area = *area;
        }
        front <= shift(1, (self.plan.nearest_exponent + 1 - to_clip.transform.exponent).min(30))
    }

    fn visit(&mut self, object: &mut Object<'a>, piece: &Piece<'a>, mut pose: Pose) {
        for mesh in [piece.mesh, piece.painted] {
            object.mesh = mesh;
            let mut own = Extent::EMPTY;
            self.plan.cull_mesh::<LINKED>(object, &mut pose, &mut own, &mut []);
            *self.area = self.area.union(&own.area);
        }
    }
}

/// The triangles of the level that is object number `index`, by their [`Visibility`]. Pieces in view count at their
/// level of detail. If there is none, the whole level counts as off the screen.
pub(in crate::pipeline::frame) fn count<P: Precision>(plan: &Plan<'_, P>, index: usize) -> [usize; 4] {
    let mut counter = Counter { plan, triangles: [0; 4] };
    if let Some(walk) = Walk::new(plan, index) {
        walk.run::<P, { Styles::ALL.bits() }>(&plan.drawn_area(), &mut counter);
        if counter.triangles == [0; 4] {
            counter.triangles[Visibility::OffScreen as usize] = walk.object.mesh.triangle_count();
        }
    }
    counter.triangles
}

struct Counter<'p, 'a, P: Precision> {
    plan: &'p Plan<'a, P>,
    triangles: [usize; 4],
}

impl<'a, P: Precision> Visitor<'a> for Counter<'_, 'a, P> {
    fn visit(&mut self, object: &mut Object<'a>, piece: &Piece<'a>, pose: Pose) {
        let Plan { view, size, .. } = self.plan;
        let to_clip = for_culling::<{ Styles::ALL.bits() }>(&ClipTransform::new::<P>(view, &pose));
        let mut culler = Culler::new(view, *size, &pose, &to_clip, object.material.cull == Cull::None);
        for mesh in [piece.mesh, piece.painted].iter().filter(|mesh| mesh.is_fine() == P::FINE) {
            for meshlet in mesh.meshlets() {
                let sum = &mut self.triangles[culler.test::<P>(meshlet, &mut { Extent::EMPTY }) as usize];
                *sum = sum.saturating_add(meshlet.triangles());
            }
        }
    }
}
