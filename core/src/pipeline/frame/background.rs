//! What a band is filled with first: a panorama, a gradient or one colour.

use super::Plan;
use super::prebuilt::pass;
use crate::Precision;
use crate::pipeline::geometry::pose::Pose;
use crate::pipeline::sky::{gradient, panorama};
use crate::pipeline::target::Target;
use crate::scene::Form;
use crate::styles::linked;

#[inline(always)]
pub(super) fn draw<P: Precision, const LINKED: u64>(plan: &Plan<'_, P>, target: &mut Target<'_, P>) {
    if linked!(PANORAMA) && pass!(plan, panorama, draw_panorama(plan, target)) {
    } else if linked!(SKY)
        && let Some(sky) = &plan.look.sky
    {
        pass!(plan, sky, gradient::draw(sky, &plan.view, plan.size, target));
    } else {
        target.clear_color(&plan.look.background);
    }
}

/// Draws the first panorama that is not hidden. False if there is none.
#[inline(never)]
pub(super) fn draw_panorama<P: Precision>(plan: &Plan<'_, P>, target: &mut Target<'_, P>) -> bool {
    let found = plan.objects.iter().enumerate().find_map(|(index, object)| {
        let texture = object.material.texture.as_ref().filter(|_| object.material.form == Form::Sky)?;
        Some((texture, Pose::of(plan.objects, index, &plan.view).ok()??))
    });
    let Some((texture, pose)) = &found else { return false };
    panorama::draw(texture, &pose.map.linear.transposed(), &plan.view, plan.size, target);
    true
}
