//! Makes a shape's levels of detail.
//!
//! The shape is simplified to many errors, and each draft is compared with it in pictures. A draft is kept if it saves
//! enough, and is used from the distance at which each face that it saves spoils only so much of the picture.

use fixel::asset::level::MAX_DETAILS;
use fixel::scene::Cull;
use foldhash::HashMap;

use super::gather::Shape;
use super::judge::{Judge, Paint, Verdict, paint_at};
use super::{simplify, visibility};
use crate::model::Part;
use crate::topology::{area_normal, first_at_each_position};
use crate::world::{Alpha, Surface};

/// Drafts are made with each of these weights for normals: some shapes need their shading kept, and some their outline.
const NORMAL_WEIGHTS: [f32; 2] = [0.03, 0.15];
/// What a face is worth: the squared difference in colour, summed over pixels, that saving it may cause.
const FACE_WORTH: f64 = 0.016;
/// However well a draft looks, its error counts as at least this share of the simplifier's own.
const LEAST_SHARE: f64 = 0.25;
/// Paint may add this much to what a face spoils: for each square of the draft's error, and for each unit of its area.
const PAINT_TOLERANCE: [f64; 2] = [0.03, 4e-4];
/// The same for its [`unevenness`].
const UNEVEN_TOLERANCE: [f64; 2] = [2.0, 1e-4];
/// What a face costs to draw, next to a smooth one: with both of its sides, and painted.
const TWO_SIDED_COST: f64 = 1.6;
const PAINTED_COST: f64 = 0.55;
/// A level of detail is kept if it costs at most this share of the one before.
const MOST_COST: f64 = 0.8;

/// One level of detail.
#[derive(Debug)]
pub(super) struct Lod {
    /// In the shape's units.
    pub error: f64,
    pub smooth: Part,
    /// Faces that have one colour and one normal each. It has only positions.
    pub painted: Part,
    /// The colour and the mean normal of each of those.
    pub paints: Vec<Paint>,
    pub is_one_sided: bool,
}

impl Lod {
    pub fn whole(part: Part) -> Self {
        Self {
            error: 0.0,
            painted: part.without_geometry(),
            smooth: part,
            paints: Vec::new(),
            is_one_sided: false,
        }
    }
}

/// A simplified shape, and how it does.
struct Draft {
    part: Part,
    /// For each face, if it is to be painted.
    paints: Vec<Option<Paint>>,
    /// What the simplifier was allowed.
    error: f64,
    /// In smooth faces.
    cost: f64,
    /// What the [`Judge`] found.
    spoiled: f64,
}

/// From the shape itself to the coarsest. With more `sparseness` there are fewer, which takes less flash. In a `hurry`,
/// a quarter as many drafts are tried.
pub(super) fn build(shape: &Shape, surface: &Surface, sparseness: u8, hurry: bool) -> Vec<Lod> {
    let (judge, is_textured) = (Judge::new(&shape.part, surface), surface.texture.is_some());
    let (weights, step) =
        if hurry { (&NORMAL_WEIGHTS[..1], 2.0) } else { (&NORMAL_WEIGHTS[..], std::f64::consts::SQRT_2) };
    let simplified = weights.iter().flat_map(|&weight| simplify::series(shape, is_textured, weight, step));
    // Pictures take most of the time, and many errors give the same shape.
    let (mut drafts, mut findings) = (Vec::<Draft>::new(), Vec::new());
    for (error, part) in simplified {
        let is_same =
            |old: &Draft| old.part.triangles == part.triangles && old.part.positions == part.positions;
        let known = drafts.iter().position(is_same).map(|at| Clone::clone(&findings[at]));
        let found = known.unwrap_or_else(|| judge.compare(&part, error));
        drafts.push(draft(part, surface, &found, error));
        findings.push(found);
    }

    let sides =
        if surface.cull == Cull::None && surface.alpha == Alpha::Opaque { TWO_SIDED_COST } else { 1.0 };
    let (mut cost, mut spoiled) = (sides * shape.part.triangles.len() as f64, 0.0);
    let mut chain = vec![Lod::whole(shape.part.clone())];
    while let Some(last) = chain.last().filter(|_| chain.len() < MAX_DETAILS && cost > 0.0) {
        drafts.retain(|draft| draft.cost <= MOST_COST.powi(1 << sparseness) * cost);
        // The length of a pixel from which a draft is worth what it spoils.
        let error = |draft: &Draft| {
            let for_each_face = (draft.spoiled - spoiled).max(0.0) / (cost - draft.cost);
            (for_each_face / FACE_WORTH).sqrt().max(draft.error * LEAST_SHARE)
        };
        // Of drafts that are as good, the cheapest.
        let by_error = |a: &&Draft, b: &&Draft| error(a).total_cmp(&error(b)).then(a.cost.total_cmp(&b.cost));
        let Some(best) = drafts.iter().min_by(by_error) else { break };
        let lod = finish(best, surface, error(best).max(last.error));
        // The one before would never be chosen.
        if lod.error == last.error && chain.len() > 1 {
            chain.pop();
        }
        (cost, spoiled) = (best.cost, best.spoiled);
        chain.push(lod);
    }
    chain
}

fn draft(part: Part, surface: &Surface, (silhouette, verdicts): &(f64, Vec<Verdict>), error: f64) -> Draft {
    // Paint would fill the holes of a cut-out, and lose the steps of toon shading.
    let may_paint = surface.alpha == Alpha::Opaque && !surface.shading.has_steps();
    let allowed = |[by_error, by_area]: [f64; 2], area: f64| by_error * error * error + by_area * area;
    let (mut paints, mut cost, mut spoiled) = (Vec::new(), 0.0, *silhouette);
    for (&triangle, &Verdict { paint, painted, smooth, area }) in part.triangles.iter().zip(verdicts) {
        let is_painted = may_paint
            && painted - smooth <= allowed(PAINT_TOLERANCE, area)
            && unevenness(&part, triangle, surface) <= allowed(UNEVEN_TOLERANCE, face_area(&part, triangle));
        paints.push(is_painted.then_some(paint));
        cost += if is_painted { PAINTED_COST } else { 1.0 };
        spoiled += if is_painted { painted } else { smooth };
    }
    Draft { part, paints, error, cost, spoiled }
}

fn face_area(part: &Part, triangle: [u32; 3]) -> f64 {
    area_normal(triangle.map(|at| part.positions[at as usize])).length() / 2.0
}

/// About the error that paint would give a face from straight ahead. The judge may not have seen it so.
fn unevenness(part: &Part, triangle: [u32; 3], surface: &Surface) -> f64 {
    let middle = paint_at(part, surface, triangle, [1.0 / 3.0; 3]);
    let off = |weights| {
        let Paint { color, normal } = paint_at(part, surface, triangle, weights);
        color.distance_squared(middle.color)
            + normal.distance_squared(middle.normal) * color.length_squared() / 8.0
    };
    let sum: f32 = [[0.7, 0.15, 0.15], [0.15, 0.7, 0.15], [0.15, 0.15, 0.7]].map(off).iter().sum();
    // So few samples can miss the detail of a texture.
    (f64::from(sum / 9.0) + if surface.texture.is_some() { 1e-3 } else { 0.0 }) * face_area(part, triangle)
}

/// Drops the faces that cannot be seen, turns a copy of those whose backs can, and sets the painted ones apart.
fn finish(Draft { part, paints, .. }: &Draft, surface: &Surface, error: f64) -> Lod {
    // Anything may show through the holes of a cut-out.
    if surface.alpha != Alpha::Opaque || part.triangles.is_empty() {
        return Lod { error, ..Lod::whole(part.clone()) };
    }
    let mut lod =
        Lod { error, is_one_sided: true, ..Lod::whole(Part { triangles: Vec::new(), ..part.clone() }) };
    let (places, mut vertices, mut backs) =
        (first_at_each_position(&part.positions), HashMap::default(), Vec::new());
    let sides = visibility::sides(part, surface.cull == Cull::None, error);
    for ((&triangle, paint), [front, back]) in part.triangles.iter().zip(paints).zip(sides) {
        let Some(paint) = *paint else {
            lod.smooth.triangles.extend(front.then_some(triangle));
            backs.extend(back.then_some(triangle));
            continue;
        };
        let ([a, b, c], painted) = (triangle, &mut lod.painted);
        let both = [(front, [a, b, c], paint), (back, [a, c, b], Paint { normal: -paint.normal, ..paint })];
        for (_, triangle, paint) in both.into_iter().filter(|(shows, ..)| *shows) {
            let corners = triangle.map(|at| {
                *vertices.entry(places[at as usize]).or_insert_with(|| {
                    painted.positions.push(part.positions[at as usize]);
                    painted.positions.len() as u32 - 1
                })
            });
            painted.triangles.push(corners);
            lod.paints.push(paint);
        }
    }
    crate::bake::optimize::add_reversed(&mut lod.smooth, &backs);
    Lod { smooth: lod.smooth.with_only(&lod.smooth.triangles), ..lod }
}
