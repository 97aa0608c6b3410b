//! Draws one band: the background, each object, and then what is laid over them.

use super::draw::draw_object;
use super::target::Target;
use super::{Plan, Rect, Styles, Workspace, antialias, lines, outline, veil};
use crate::error::{Buffer, Value};
use crate::math::Fx;
use crate::math::compact::COMPACT;
use crate::pixel::Format;
use crate::scene::{Object, Wireframe};
use crate::styles::linked;
use crate::{Error, Precision};

/// [`Plan::draw`], up to the band. Returns the entries of colour that it took.
pub(super) fn draw<P: Precision, const LINKED: u32>(
    plan: &Plan<'_, P>,
    area: &Rect,
    workspace: &mut Workspace<P>,
    color: &mut [u16],
    depth: &mut [P::Depth],
) -> Result<usize, Error> {
    let (columns, rows) = if linked!(PACKING) { plan.renderer.format.cell() } else { (1, 1) };
    if area.is_empty() || !plan.area().holds(area) || area.left & (columns - 1) | area.top & (rows - 1) != 0 {
        return Err(Error::OutOfRange(Value::BandArea));
    }
    let (colors, depths) = buffer_lens::<P, LINKED>(plan, area);
    let color = color.get_mut(..colors).ok_or(Error::TooSmall { buffer: Buffer::Color, needed: colors })?;
    let depth = depth.get_mut(..depths).ok_or(Error::TooSmall { buffer: Buffer::Depth, needed: depths })?;
    if linked!(ANTIALIAS) && plan.look.antialias {
        antialias::draw::<P, LINKED>(plan, area, workspace, color, depth);
    } else {
        draw_sample::<P, LINKED>(plan, area, workspace, color, depth);
    }
    Ok(colors)
}

/// [`Plan::buffer_lens`].
#[inline(never)]
pub(super) fn buffer_lens<P: Precision, const LINKED: u32>(
    plan: &Plan<'_, P>,
    area: &Rect,
) -> (usize, usize) {
    let (pixels, format) = (drawn::<P, LINKED>(plan, area).pixels(), plan.renderer.format);
    let format = if linked!(PACKING) || format == Format::Rgb888 { format } else { Format::Rgb565 };
    let sums = if linked!(ANTIALIAS) && plan.look.antialias { antialias::SUM_LEN * area.pixels() } else { 0 };
    (format.working_len(pixels) + sums, pixels)
}

/// [`Plan::with_margin`], where an outline is linked.
#[inline(always)]
fn drawn<P: Precision, const LINKED: u32>(plan: &Plan<'_, P>, area: &Rect) -> Rect {
    if linked!(OUTLINE) { plan.with_margin(area) } else { *area }
}

/// Draws `area` with one sample to a pixel, into buffers of just the right lengths.
#[inline]
pub(super) fn draw_sample<P: Precision, const LINKED: u32>(
    plan: &Plan<'_, P>,
    area: &Rect,
    Workspace { geometry, rows }: &mut Workspace<P>,
    color: &mut [u16],
    depth: &mut [P::Depth],
) {
    let (renderer, drawn) = (plan.renderer, drawn::<P, LINKED>(plan, area));
    let target = &mut Target::new(color, depth, renderer.format.is_deep(), drawn, renderer.size[0], rows);
    // An outline and fog read all of the depth.
    let reads_all =
        linked!(OUTLINE) && plan.look.outline.is_some() || linked!(FOG) && plan.look.fog.is_some();
    target.clear_depth((!COMPACT && !reads_all).then_some(plan.rows));
    target.clear_color(&plan.look.background);
    if linked!(LINES) {
        lines::draw::<P, LINKED>(plan, geometry, target);
    }
    for (index, Object { material, .. }, own, meshlets) in plan.placed() {
        let is_later = linked!(TRANSLUCENT) && material.opacity < Fx::ONE;
        let is_lines = linked!(LINES) && material.wireframe != Wireframe::None;
        if own.area.meets(&target.area) && !is_later && !is_lines {
            draw_object::<P, LINKED>(plan, index, meshlets, geometry, target);
        }
    }
    if linked!(FOG) || linked!(TRANSLUCENT) {
        veil::draw::<P, LINKED>(plan, geometry, target);
    }
    if linked!(OUTLINE)
        && let Some(outline) = &plan.look.outline
    {
        let ink = if linked!(CREASES) { outline::ink::<P, true> } else { outline::ink::<P, false> };
        ink(plan, outline, area, target);
    }
}
