//! A level's meshlets, for its wireframe.

use super::walk::{Visitor, Walk};
use crate::Precision;
use crate::asset::MeshletData;
use crate::asset::level::Piece;
use crate::pipeline::Rect;
use crate::pipeline::frame::Plan;
use crate::pipeline::frame::object::Placement;
use crate::pipeline::geometry::pose::Pose;
use crate::scene::Object;

type Draw<'d, P> = &'d mut dyn FnMut(&Placement<'_, P>, &MeshletData<'_, P>);

/// Calls `draw` for each meshlet of each piece that meets `area`, in the level that is object number `index`.
#[inline(never)]
pub(in crate::pipeline::frame) fn for_each_meshlet<P: Precision, const LINKED: u64>(
    plan: &Plan<'_, P>,
    index: usize,
    area: Rect,
    draw: Draw<'_, P>,
) {
    if let Some(walk) = Walk::new(plan, index) {
        let reach = walk.object.material.line_pixels() as u16 / 2;
        let near_enough = area.grown(reach, reach).intersection(&plan.drawn_area());
        walk.run::<P, LINKED>(&near_enough, &mut Meshlets::<P, LINKED> { plan, area, draw });
    }
}

struct Meshlets<'p, 'd, P: Precision, const LINKED: u64> {
    plan: &'p Plan<'p, P>,
    area: Rect,
    draw: Draw<'d, P>,
}

impl<'a, P: Precision, const LINKED: u64> Visitor<'a> for Meshlets<'_, '_, P, LINKED> {
    fn visit(&mut self, object: &mut Object<'a>, piece: &Piece<'a>, pose: Pose) {
        let placement = &Placement::posed::<LINKED>(self.plan, object, pose, self.area);
        for arrays in [piece.mesh, piece.painted].iter().filter_map(|mesh| mesh.arrays::<P>()) {
            arrays.ranges().for_each(|range| (self.draw)(placement, &arrays.slice(range)));
        }
    }
}
