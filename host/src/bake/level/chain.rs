//! Makes a shape's levels of detail.

use fixel::asset::level::MAX_DETAILS;
use fixel::scene::{Cull, Shading};
use foldhash::HashMap;
use glam::Vec3;

use super::gather::Shape;
use super::simplify::simplify;
use super::tree::Aabb;
use super::visibility;
use crate::model::Part;
use crate::topology::{area_normal, first_at_each_position};
use crate::world::{Alpha, Surface};

/// The first error that is tried, as a share of the shape's size. Each next is √2 times as large.
const LEAST_ERROR: f64 = 1.0 / 1024.0;
/// What a face costs to draw, next to a smooth one: with both of its sides, and painted.
const TWO_SIDED_COST: f64 = 1.6;
const PAINTED_COST: f64 = 0.6;
/// A level of detail is kept if it costs at most this share of the one before.
const MOST_COST: f64 = 0.75;
/// A face is painted if its squared error in colour, summed over its area, is at most this times the squared error.
const PAINT_TOLERANCE: f64 = 0.1;

/// One level of detail.
#[derive(Debug)]
pub(super) struct Lod {
    /// In the shape's units.
    pub error: f64,
    pub smooth: Part,
    /// Faces that have one colour and one normal each. It has only positions.
    pub painted: Part,
    /// The colour and the mean normal of each of those.
    pub paints: Vec<[Vec3; 2]>,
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

    fn cost(&self, surface: &Surface) -> f64 {
        let sides = if surface.cull == Cull::None && !self.is_one_sided { TWO_SIDED_COST } else { 1.0 };
        sides * (self.smooth.triangles.len() as f64 + PAINTED_COST * self.paints.len() as f64)
    }
}

/// From the shape itself to the coarsest. With more `sparseness` there are fewer, which takes less flash.
pub(super) fn build(shape: &Shape, surface: &Surface, sparseness: u8) -> Vec<Lod> {
    let size = Aabb::of(&shape.part).size().max_element();
    let most_cost = MOST_COST.powi(1 << sparseness);
    let mut chain = vec![Lod::whole(shape.part.clone())];
    let mut error = size * LEAST_ERROR;
    while let Some(last) =
        chain.last().filter(|last| last.cost(surface) > 0.0 && error > 0.0 && error < 2.0 * size)
    {
        let part = simplify(shape, surface.texture.is_some(), error);
        let lod = finish(part, surface, error);
        if lod.cost(surface) <= most_cost * last.cost(surface) && chain.len() < MAX_DETAILS {
            chain.push(lod);
        }
        error *= std::f64::consts::SQRT_2;
    }
    chain
}

/// Drops the faces that cannot be seen, and paints those whose shading hardly changes.
fn finish(mut part: Part, surface: &Surface, error: f64) -> Lod {
    // Anything may show through the holes of a cut-out.
    if surface.alpha != Alpha::Opaque || part.triangles.is_empty() {
        return Lod { error, ..Lod::whole(part) };
    }
    let (sides, mut backs) = (visibility::sides(&part, surface.cull == Cull::None, error), Vec::new());
    for (triangle, [front, back]) in std::mem::take(&mut part.triangles).into_iter().zip(sides) {
        part.triangles.extend(front.then_some(triangle));
        backs.extend(back.then_some(triangle));
    }
    crate::bake::optimize::add_reversed(&mut part, &backs);

    let places = first_at_each_position(&part.positions);
    let (mut smooth, mut painted, mut paints) = (Vec::new(), Part::default(), Vec::new());
    let mut vertices = HashMap::default();
    for triangle in &part.triangles {
        let Some(paint) = paint(&part, *triangle, surface, error) else {
            smooth.push(*triangle);
            continue;
        };
        let corners = triangle.map(|at| {
            *vertices.entry(places[at as usize]).or_insert_with(|| {
                painted.positions.push(part.positions[at as usize]);
                painted.positions.len() as u32 - 1
            })
        });
        painted.triangles.push(corners);
        paints.push(paint);
    }
    Lod { error, smooth: part.with_only(&smooth), painted, paints, is_one_sided: true }
}

/// One colour and normal for a face, if that changes the picture less than an `error` in its shape does.
fn paint(part: &Part, triangle: [u32; 3], surface: &Surface, error: f64) -> Option<[Vec3; 2]> {
    let corners = triangle.map(|at| at as usize);
    let facing = area_normal(corners.map(|at| part.positions[at]));
    let normals = match surface.shading {
        toon if toon.has_steps() => return None,
        Shading::Flat | Shading::Unlit => [facing.normalize_or_zero().as_vec3(); 3],
        _ => corners.map(|at| part.normals[at]),
    };
    // The middles of the face's sixteen equal parts.
    let samples = (0..16).map(|number: u32| {
        let (u, v) = ((number % 4) as f32 + 1.0 / 3.0, (number / 4) as f32 + 1.0 / 3.0);
        let (u, v) = if u + v > 4.0 { (4.0 - u, 4.0 - v) } else { (u, v) };
        let weights = [u / 4.0, v / 4.0, 1.0 - (u + v) / 4.0];
        let mix =
            |values: [Vec3; 3]| values[0] * weights[0] + values[1] * weights[1] + values[2] * weights[2];
        let mut color = mix(corners.map(|at| part.colors.get(at).copied().unwrap_or(Vec3::ONE)));
        if let Some(image) = &surface.texture {
            let uv = mix(corners.map(|at| part.uvs.get(at).copied().unwrap_or_default().extend(0.0)));
            color *= Vec3::from_slice(&image.texel_at(uv.truncate()).map(f32::from)) / 255.0;
        }
        [color, mix(normals)]
    });
    let samples = Vec::from_iter(samples);
    let mean @ [color, normal] =
        [0, 1].map(|which| samples.iter().map(|sample| sample[which]).sum::<Vec3>() / 16.0);
    // Directional light is about half of all, and sees one of a normal's three axes.
    let spread = |[own_color, own_normal]: &[Vec3; 2]| {
        (own_color.distance_squared(color)
            + own_normal.distance_squared(normal) * color.length_squared() / 8.0)
            / 3.0
    };
    let variance = f64::from(samples.iter().map(spread).sum::<f32>() / 16.0);
    // Sixteen samples can miss the detail of a texture.
    let variance = variance + if surface.texture.is_some() { 1e-3 } else { 0.0 };
    (variance * facing.length() / 2.0 <= PAINT_TOLERANCE * error * error).then_some(mean)
}
