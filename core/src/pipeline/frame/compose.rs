//! Draws one band: the background, each object, and then the post-processing passes.

use super::memory::ObjectBuffers;
use super::object::{Pass, draw_faces};
use super::prebuilt::pass;
use super::{Plan, Workspace, background, shadow, sprites, transparency, wireframe};
use crate::error::Buffer;
use crate::pipeline::Rect;
use crate::pipeline::post::{antialias, double, fog, outline};
use crate::pipeline::raster::Rasterizer;
use crate::pipeline::shade::fog::FogCurve;
use crate::pipeline::target::Target;
use crate::pixel::Format;
use crate::styles::linked;
use crate::{Error, Precision};

/// The body of [`Plan::draw`]. Returns how many entries of `color` it used.
pub(super) fn draw<P: Precision, const LINKED: u64>(
    plan: &Plan<'_, P>,
    area: &Rect,
    workspace: &mut Workspace<P>,
    color: &mut [u16],
    depth: &mut [P::Depth],
) -> Result<usize, Error> {
    plan.check_area(area, if linked!(PACKING) { plan.renderer.format.cell() } else { (1, 1) })?;
    let (colors, depths) = buffer_lens::<P, LINKED>(plan, area);
    let color = color.get_mut(..colors).ok_or(Error::TooSmall { buffer: Buffer::Color, needed: colors })?;
    let depth = depth.get_mut(..depths).ok_or(Error::TooSmall { buffer: Buffer::Depth, needed: depths })?;
    let sampled = &sampled::<P, LINKED>(plan, area);
    if linked!(ANTIALIAS) && plan.look.antialias {
        pass!(plan, antialias, draw_antialiased::<P, LINKED>(plan, sampled, workspace, color, depth));
    } else {
        draw_sample::<P, LINKED>(plan, sampled, workspace, color, depth);
    }
    if linked!(HALF_RESOLUTION) && plan.look.half_resolution {
        pass!(plan, double, double::expand(color, area, plan.renderer.format.is_deep()));
    }
    if linked!(LIVE) && plan.revisions != 0 {
        plan.check_live()?;
    }
    Ok(colors)
}

/// [`Plan::buffer_lens`].
#[inline(never)]
pub(super) fn buffer_lens<P: Precision, const LINKED: u64>(
    plan: &Plan<'_, P>,
    area: &Rect,
) -> (usize, usize) {
    let sampled = &sampled::<P, LINKED>(plan, area);
    let (pixels, format) = (drawn::<P, LINKED>(plan, sampled).pixels(), plan.renderer.format);
    let format = if linked!(PACKING) || format == Format::Rgb888 { format } else { Format::Rgb565 };
    let sums =
        if linked!(ANTIALIAS) && plan.look.antialias { antialias::SUM_LEN * sampled.pixels() } else { 0 };
    let doubled = if linked!(HALF_RESOLUTION) { format.working_len(area.pixels()) } else { 0 };
    ((format.working_len(pixels) + sums).max(doubled), pixels)
}

/// `area` at the resolution that is drawn.
#[inline(always)]
fn sampled<P: Precision, const LINKED: u64>(plan: &Plan<'_, P>, area: &Rect) -> Rect {
    if linked!(HALF_RESOLUTION) && plan.look.half_resolution { area.halved() } else { *area }
}

/// The pixels that are drawn for `area`: with the outline's margin, if outlines are linked.
#[inline(always)]
fn drawn<P: Precision, const LINKED: u64>(plan: &Plan<'_, P>, area: &Rect) -> Rect {
    if linked!(OUTLINE) { plan.with_margin(area) } else { *area }
}

/// Draws `area` once for each sample, and leaves the mean at the start of `color`. The end of it holds the sums.
#[inline(never)]
pub(super) fn draw_antialiased<P: Precision, const LINKED: u64>(
    plan: &Plan<'_, P>,
    area: &Rect,
    workspace: &mut Workspace<P>,
    color: &mut [u16],
    depth: &mut [P::Depth],
) {
    let (color, sums) = color.split_at_mut(color.len().saturating_sub(antialias::SUM_LEN * area.pixels()));
    let reach = plan.look.outline.map_or(0, |outline| outline.width.into());
    let covered = plan.covered(&plan.with_margin(area)).grown(reach, reach).intersection(area);
    // A sky may differ from sample to sample anywhere.
    let covered = if linked!(any SKY | PANORAMA) && plan.has_sky() { *area } else { covered };
    let mut sample = Plan { ..*plan };
    for (number, shift) in antialias::SHIFTS.iter().enumerate() {
        sample.view.center =
            [0, 1].map(|axis| plan.view.center[axis] + (i32::from(shift[axis]) << (P::SUBPIXEL_BITS - 3)));
        draw_sample::<P, LINKED>(&sample, area, workspace, color, depth);
        antialias::accumulate(color, sums, [*area, covered], plan.renderer.format.is_deep(), number);
    }
}

/// Runs every pass on `area`, with one sample to a pixel. The buffers have just the right lengths.
#[inline(never)]
fn draw_sample<P: Precision, const LINKED: u64>(
    plan: &Plan<'_, P>,
    area: &Rect,
    Workspace { object: buffers, raster }: &mut Workspace<P>,
    color: &mut [u16],
    depth: &mut [P::Depth],
) {
    let (look, format, drawn) = (plan.look, plan.renderer.format, drawn::<P, LINKED>(plan, area));
    // With no object near it, a band has no outline and needs no margin.
    let outline = look.outline.as_ref().filter(|_| linked!(OUTLINE) && plan.bounds.meets(&drawn));
    let drawn = if outline.is_some() { drawn } else { *area };
    let target = Target::new(color, depth, drawn, plan.size[0], (format.is_deep(), look.dithers_in(format)));
    let rasterizer = &mut Rasterizer { target, buffers: raster };
    let fog = look.fog.as_ref().filter(|_| linked!(FOG));
    let has_sprites = linked!(SPRITES) && sprites::meet(plan, &drawn);
    // The outline reads a few pixels of depth beside the objects, fog reads whole rows, and sprites read anywhere.
    let rows = Rect { left: drawn.left, right: drawn.right, ..plan.bounds };
    let read = if fog.is_some() { rows } else { plan.bounds };
    let read = if outline.is_some() { read.grown(3, 3) } else { read };
    rasterizer.target.clear_depth(if has_sprites { &drawn } else { &read });
    background::draw::<P, LINKED>(plan, &mut rasterizer.target);
    draw_opaque::<P, LINKED>(plan, buffers, rasterizer);
    if linked!(SHADOWS) {
        pass!(plan, shadows, shadow::draw::<P, LINKED>(plan, buffers, rasterizer));
    }
    let fog = fog.map(|fog| FogCurve::new(fog, &plan.view, plan.camera.fov, plan.nearest_exponent));
    if linked!(FOG)
        && let Some(fog) = &fog
    {
        pass!(plan, fog, fog::apply(fog, &rows, &mut rasterizer.target));
    }
    if linked!(TRANSLUCENT) {
        pass!(plan, layers, transparency::draw::<P, LINKED>(plan, fog.as_ref(), buffers, rasterizer));
    }
    if has_sprites {
        pass!(plan, sprites, sprites::draw(plan, &mut rasterizer.target));
    }
    if linked!(OUTLINE)
        && let Some(outline) = outline
    {
        let ink = if linked!(CREASES) { outline::ink::<P, true> } else { outline::ink::<P, false> };
        pass!(plan, outline, ink(&plan.view, outline, [area, &plan.covered(&drawn)], &mut rasterizer.target));
    }
}

/// Draws all that writes depth.
#[inline(always)]
pub(super) fn draw_opaque<P: Precision, const LINKED: u64>(
    plan: &Plan<'_, P>,
    buffers: &mut ObjectBuffers<P>,
    rasterizer: &mut Rasterizer<'_, P>,
) {
    if linked!(LINES) {
        pass!(plan, lines, wireframe::draw::<P, LINKED>(plan, buffers, rasterizer));
    }
    for (index, object, own, meshlets) in plan.placed() {
        let is_sprite = || linked!(SPRITES) && object.mesh.is_empty();
        if own.area.meets(&rasterizer.target.area) && object.material.has_opaque_faces() && !is_sprite() {
            draw_faces::<P, LINKED>(plan, (index, meshlets), Pass::Opaque, buffers, rasterizer);
        }
    }
}
