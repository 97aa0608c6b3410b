//! Walks a level's tree from near to far, and picks the level of detail of each piece that can show.

use crate::Precision;
use crate::asset::Meshlet;
use crate::asset::level::{Branch, Level, Piece};
use crate::math::wide::mul_wide;
use crate::math::{Ints, each};
use crate::pipeline::frame::Plan;
use crate::pipeline::geometry::cull::{Culler, Visibility};
use crate::pipeline::geometry::frustum::Frustum;
use crate::pipeline::geometry::orthographic;
use crate::pipeline::geometry::pose::Pose;
use crate::pipeline::geometry::transform::ClipTransform;
use crate::pipeline::geometry::view::View;
use crate::pipeline::{Extent, Rect};
use crate::scene::{Cull, Object};
use crate::styles::linked;

/// What a walk is for.
pub(super) trait Visitor<'a> {
    /// Whether to enter a branch that covers `area`, and whose w is at least `front` in the space of `to_clip`.
    fn wants(&mut self, _area: &Rect, _front: i32, _to_clip: &ClipTransform) -> bool {
        true
    }

    /// `object` is the level's own, with the piece's mesh and its culling.
    fn visit(&mut self, object: &mut Object<'a>, piece: &Piece<'a>, pose: Pose);
}

/// One level, as one frame sees it.
pub(super) struct Walk<'a> {
    pub object: &'a Object<'a>,
    level: Level<'a>,
    view: View,
    size: [u16; 2],
    pose: Pose,
    /// Translucent pieces go from far to near.
    pub backwards: bool,
}

impl<'a> Walk<'a> {
    /// For object number `index`. `None` if it is hidden, or is no level.
    #[inline(never)]
    pub fn new<P: Precision>(plan: &Plan<'a, P>, index: usize) -> Option<Self> {
        let (object, pose) = (plan.objects.get(index)?, Pose::of(plan.objects, index, &plan.view).ok()??);
        let level = object.mesh.level()?;
        Some(Self { object, level, view: plan.view, size: plan.size, pose, backwards: false })
    }

    /// Visits the pieces that may show in `area`.
    #[inline(never)]
    pub fn run<P: Precision, const LINKED: u64>(&self, area: &Rect, visitor: &mut dyn Visitor<'a>) {
        let (level, mut pose) = (&self.level, Pose { ..self.pose });
        pose.map.linear.exponent -= Meshlet::radius_shift::<P>() as i32;
        pose.reach_bits += Meshlet::radius_shift::<P>() as i32;
        let to_clip = &for_culling::<LINKED>(&ClipTransform::new::<P>(&self.view, &pose));
        let frustum = Frustum::new::<P>(&self.view, area, &to_clip.transform, pose.reach_bits);
        let mut culler = Culler::new(&self.view, self.size, &pose, to_clip, true);
        // The samples of anti-aliasing, and a line's pixels, lie aside.
        culler.margin += (1 + self.object.material.line_pixels() / 2) << P::SUBPIXEL_BITS;
        let eye = self.eye();
        let (mut waiting, mut extent) = (heapless::Vec::<Branch, { Level::MAX_DEPTH }>::new(), Extent::EMPTY);
        let mut next = Some(level.root());
        while let Some(branch) = next.take().or_else(|| waiting.pop()) {
            let bounds = level.bounds::<P>(branch);
            if !frustum.meets::<P>(&bounds)
                || culler.test::<P>(&bounds, &mut extent) != Visibility::Drawn
                || !extent.area.meets(area)
                || !visitor.wants(&extent.area, culler.w_range[0], to_clip)
            {
                continue;
            }
            if let Some(halves) = branch.halves() {
                let [first, second] =
                    each!(|i in 0, 1| distance(&level.bounds::<crate::Fast>(halves[i]), &eye));
                let nearer = usize::from((second < first) != self.backwards);
                next = waiting.push(halves[1 - nearer]).ok().map(|()| halves[nearer]);
            } else {
                self.visit::<P>(branch, &culler, visitor);
            }
        }
    }

    /// Where the eye is on the level's grid, or the way to it if it is far. It decides only the order.
    fn eye(&self) -> Ints {
        let origin = self.pose.seen_in_model().unwrap_or_else(|| {
            // Under an uneven scale, this keeps at least the side that the eye is on.
            self.pose.map.linear.transposed().apply(&self.pose.map.offset)
        });
        origin.negated().in_units((origin.exponent + 6).max(0))
    }

    #[inline(never)]
    fn visit<P: Precision>(&self, leaf: Branch, culler: &Culler<'_>, visitor: &mut dyn Visitor<'a>) {
        let pixel = culler.pixel_size::<P>(&self.level.bounds::<P>(leaf));
        // The stretch has 16 fraction bits for each step of the level's grid, as an error has.
        let is_small = |error: i32| mul_wide(error, culler.sideways_stretch()) < i64::from(pixel) << 24;
        let Some(piece) = self.level.coarsest_piece(leaf, &is_small) else { return };
        let mut object = Object { mesh: piece.mesh, ..*self.object };
        if piece.is_one_sided && !object.material.is_translucent() {
            object.material.cull = Cull::Back;
        }
        visitor.visit(&mut object, &piece, self.pose.of_piece(&piece));
    }
}

/// The same transform, as the culler needs it.
#[inline(always)]
pub(super) fn for_culling<const LINKED: u64>(to_clip: &ClipTransform) -> ClipTransform {
    let mut to_clip = *to_clip;
    if linked!(ORTHOGRAPHIC) {
        orthographic::fix_w(&mut to_clip);
    }
    to_clip
}

/// From `eye` to a box, along the axes. Of two boxes that hold the eye, the one with the nearer centre is nearer.
#[inline(never)]
fn distance(bounds: &Meshlet, eye: &Ints) -> i32 {
    let radius = bounds.radius::<crate::Fast>();
    let parts: Ints = each!(|i| {
        let to_center = (bounds.center[i] - eye[i]).abs();
        8 * (to_center - bounds.half_length(i, radius)).max(0) + to_center
    });
    parts[0] + parts[1] + parts[2]
}
